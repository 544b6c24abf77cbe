package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/perfloom/perfloom/cmd/internal/storeclient"
	"github.com/perfloom/perfloom/formats/reportfile"
)

func newUnshareCommand() *cobra.Command {
	var deleteToken string
	cmd := &cobra.Command{
		Use:     "unshare LINK --token TOKEN",
		Short:   "Delete an uploaded report from its store",
		Long:    wrap("Deletes a report that \"perfloom report --upload\" put in a store, so that its link no longer opens."),
		Example: indent("perfloom unshare 'https://example.org/#stored=…' --token …"),
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			key, token, _ := reportfile.SplitLink(args[0])
			if key != reportfile.KeyStored {
				return errors.New("that is not the link of an uploaded report; a link that carries its report cannot be taken back")
			}
			ticket, err := reportfile.ReadTicket(token)
			if err != nil {
				return err
			}
			return storeclient.Delete(cmd.Context(), ticket, deleteToken)
		},
	}
	cmd.Flags().StringVar(&deleteToken, "token", "", "The delete `token` that the upload printed.")
	return cmd
}
