package main

import "github.com/spf13/cobra"

func clusterapiCommand(*runner) *cobra.Command {
	return &cobra.Command{Use: "clusterapi", Hidden: true}
}
