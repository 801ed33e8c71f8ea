package main

import "github.com/spf13/cobra"

func baremetalCommand(*runner) *cobra.Command { return &cobra.Command{Use: "baremetal", Hidden: true} }
