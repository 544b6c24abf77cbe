package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/perfloom/perfloom/cmd/internal/storeclient"
	"github.com/perfloom/perfloom/core/report"
	"github.com/perfloom/perfloom/formats/reportfile"
)

const baseURLVariable = "PERFLOOM_BASE_URL"

type linkFlags struct {
	link, upload   bool
	baseURL, store string
}

func (f *linkFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.link, "link", false, "Print a link that carries the report itself.")
	flags.BoolVar(&f.upload, "upload", false, "Encrypt the report, put it in a store and print a short link. A write token comes from "+storeTokenVariable+".")
	flags.StringVar(&f.baseURL, "base-url", "", "The `URL` of the workbench that links open (default "+baseURLVariable+", else this machine).")
	flags.StringVar(&f.store, "store-url", "", "The `URL` of the store for --upload (default the base URL).")
}

func (f *linkFlags) wanted() bool { return f.link || f.upload }

func (f *linkFlags) base() string {
	return cmp.Or(f.baseURL, os.Getenv(baseURLVariable), f.store, "http://"+defaultAddress+"/")
}

func (f *linkFlags) check() error {
	if f.upload && cmp.Or(f.store, f.baseURL, os.Getenv(baseURLVariable)) == "" {
		return errors.New("--upload needs --base-url or --store-url, to know where the store is")
	}
	if _, err := reportfile.Link(f.base(), reportfile.KeyReport, ""); err != nil && f.wanted() {
		return fmt.Errorf("--base-url: %w", err)
	}
	return nil
}

func (f *linkFlags) print(cmd *cobra.Command, shared *report.Report) error {
	file, err := encodeReport(shared)
	if err != nil {
		return err
	}
	makeLink := f.inlineLink
	if f.upload {
		makeLink = f.storedLink
	}
	link, err := makeLink(cmd, file)
	if err != nil {
		return err
	}
	if reportfile.IsLocal(f.base()) {
		printMessage(cmd.ErrOrStderr(), "warning", "this link points at your own machine, so clicking it is no use to others. "+
			"Set --base-url to a public workbench, or have them paste it into theirs.")
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), link)
	return err
}

func (f *linkFlags) inlineLink(cmd *cobra.Command, file []byte) (string, error) {
	token, err := reportfile.InlineToken(file)
	if err != nil {
		return "", err
	}
	link, err := reportfile.Link(f.base(), reportfile.KeyReport, token)
	if err != nil {
		return "", err
	}
	printMessage(cmd.ErrOrStderr(), "report", "the link is "+kilobytes(len(link))+" long")
	if len(token) > reportfile.ShortLink {
		printMessage(cmd.ErrOrStderr(), "warning", "chat and mail programs may cut a link of over "+kilobytes(reportfile.ShortLink)+
			". Use --upload for a short one, or shrink it with --no-charts, --sections and --rows.")
	}
	return link, nil
}

func (f *linkFlags) storedLink(cmd *cobra.Command, file []byte) (string, error) {
	sealed, ticket, err := reportfile.Seal(file, cmp.Or(f.store, f.base()))
	if err != nil {
		return "", err
	}
	receipt, err := storeclient.Put(cmd.Context(), ticket, sealed, os.Getenv(storeTokenVariable))
	if err != nil {
		return "", err
	}
	printMessage(cmd.ErrOrStderr(), "report", fmt.Sprintf("uploaded %s, encrypted, to %s. It expires on %s.\nTo delete it sooner: perfloom unshare LINK --token %s",
		kilobytes(len(sealed)), ticket.Store, receipt.Expires.Format(time.DateOnly), receipt.DeleteToken))
	if reportfile.IsLocal(ticket.Store) && !reportfile.IsLocal(f.base()) {
		printMessage(cmd.ErrOrStderr(), "warning", "the store is on your own machine, so others cannot fetch the report.")
	}
	return reportfile.Link(f.base(), reportfile.KeyStored, ticket.Token())
}

// openLink returns nil if the text is not a link.
func openLink(cmd *cobra.Command, text string) (*report.Report, error) {
	key, token, isLink := reportfile.SplitLink(text)
	if !isLink {
		return nil, nil
	}
	file, err := linkedFile(cmd, key, token)
	if err != nil {
		return nil, err
	}
	return reportfile.Decode("", file)
}

func linkedFile(cmd *cobra.Command, key, token string) ([]byte, error) {
	if key == reportfile.KeyReport {
		return reportfile.ReadInlineToken(token)
	}
	ticket, err := reportfile.ReadTicket(token)
	if err != nil {
		return nil, err
	}
	return storeclient.Get(cmd.Context(), ticket)
}
