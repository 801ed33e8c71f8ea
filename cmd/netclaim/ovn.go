package main

import "github.com/spf13/cobra"

func ovnCommand(*runner) *cobra.Command { return &cobra.Command{Use: "ovn", Hidden: true} }
