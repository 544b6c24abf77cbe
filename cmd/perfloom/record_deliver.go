package main

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/perfloom/perfloom/cmd/internal/archive"
	"github.com/perfloom/perfloom/cmd/internal/archiveclient"
	"github.com/perfloom/perfloom/cmd/internal/words"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats"
)

// destinations are the archives that are to get each run.
func (f *recordFlags) destinations() []string {
	return slices.DeleteFunc([]string{f.archive, f.upload}, func(name string) bool { return name == "" })
}

// deliver adds a written trial as "archive add" would, so that trying again with that command adds nothing twice.
func deliver(cmd *cobra.Command, destination, file string) error {
	if err := addFile(cmd, destination, file); err != nil {
		return fmt.Errorf("the run is safe in %s, but was not archived: %w\n%s", file, err, addLater(destination, file))
	}
	return nil
}

func addFile(cmd *cobra.Command, destination, file string) error {
	h, err := openArchive(cmd, destination, archive.Create)
	if err != nil {
		return err
	}
	opened, err := readFlags{Apart: true}.open(cmd.Context(), []string{file})
	if err != nil {
		return err
	}
	defer opened.Close()
	if len(opened.Trials) != 1 {
		return errors.New("the file no longer holds a trial")
	}
	options := formats.ArchiveOptions{Now: time.Now(), Jobs: runtime.GOMAXPROCS(0)}
	added, err := h.Add(cmd.Context(), &model.Data{Trials: opened.Trials}, options)
	if err != nil {
		return err
	}
	printWarnings(cmd, added.Warnings)
	if added.IsNew {
		printMessage(cmd.ErrOrStderr(), "perfloom", fmt.Sprintf("added to %s as %s", archiveclient.Label(destination), added.ID))
	}
	return nil
}

func addLater(destination, file string) string {
	return "To add it: " + words.Shell("perfloom", "archive", "add", "--no-detect", archiveclient.Label(destination), file)
}
