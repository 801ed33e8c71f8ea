package main

import "github.com/spf13/cobra"

func egressCommand(*runner) *cobra.Command { return &cobra.Command{Use: "egress", Hidden: true} }
