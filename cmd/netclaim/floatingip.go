package main

import "github.com/spf13/cobra"

func floatingipCommand(*runner) *cobra.Command {
	return &cobra.Command{Use: "floatingip", Hidden: true}
}
