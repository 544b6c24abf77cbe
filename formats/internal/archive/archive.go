// Package archive presents a zip or tar file as an fs.FS, so that readers see it as any other folder.
package archive

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/klauspost/compress/flate"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
)

// maxMembers bounds the entries of one archive.
const maxMembers = 200_000

var errSymlink = errors.New("it is a symbolic link, so unpack the archive, or pack it with tar -h")

// Detect reports whether content starts like a zip or tar file.
func Detect(head []byte) bool { return isZip(head) || isTar(head) }

func isZip(head []byte) bool {
	return bytes.HasPrefix(head, []byte("PK\x03\x04")) || bytes.HasPrefix(head, []byte("PK\x05\x06"))
}

func isTar(head []byte) bool {
	return len(head) >= 263 && (string(head[257:263]) == "ustar\x00" || string(head[257:263]) == "ustar " && head[99] == 0)
}

// Open lists an archive. Its members can be read until the closer is called.
func Open(ctx context.Context, f *input.File) (_ fs.FS, _ io.Closer, err error) {
	content, err := f.OpenAt(ctx)
	if err != nil {
		return nil, nil, err
	}
	defer func() {
		if err != nil {
			content.Close()
		}
	}()
	defer input.Recover(f.Name, &err)
	cache := &blockCache{from: content, listing: f}
	defer func() { cache.listing = nil }()
	cached := io.NewSectionReader(cache, 0, content.Size())
	start := make([]byte, min(4, content.Size()))
	if err := content.Fill(start, 0); err != nil {
		return nil, nil, err
	}
	list := listTar
	if isZip(start) {
		list = listZip
	}
	members := newTree()
	if err := list(ctx, f.Name, cached, members); err != nil {
		return nil, nil, err
	}
	return members, content, nil
}

func tooMany(name string) error {
	return input.TooLarge(name, "", "the archive has over "+input.Count(maxMembers, "member"), "Unpack it and open the part that you need.")
}

func listZip(_ context.Context, name string, content *io.SectionReader, members tree) error {
	r, err := zip.NewReader(content, content.Size())
	if _, isLimit := errors.AsType[*model.InputError](err); isLimit {
		return err
	}
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // names never reach a real file system
		return input.Truncated(name, "", "the list of members at the end of the zip archive is missing or damaged")
	}
	r.RegisterDecompressor(zip.Deflate, flate.NewReader)
	for _, member := range r.File {
		if !member.Mode().IsRegular() && member.Mode()&fs.ModeSymlink == 0 {
			continue
		}
		size := int64(member.UncompressedSize64)
		if size < 0 {
			return input.Damaged(name, "", "a member of the zip archive has an impossible size")
		}
		members.add(strings.ReplaceAll(member.Name, `\`, "/"), size, func() (io.Reader, error) { return openZipMember(member, content) })
		if len(members) > maxMembers {
			return tooMany(name)
		}
	}
	return nil
}

func openZipMember(member *zip.File, content *io.SectionReader) (io.Reader, error) {
	const encrypted = 1
	switch {
	case member.Mode()&fs.ModeSymlink != 0:
		return nil, errSymlink
	case member.Flags&encrypted != 0:
		return nil, errors.New("it is protected by a password, so unpack the archive first")
	case member.Method != zip.Store && member.Method != zip.Deflate:
		return nil, fmt.Errorf("zip method %d is not supported, so unpack the archive first", member.Method)
	}
	r, err := member.Open()
	if err != nil {
		return nil, corrupt(err)
	}
	if member.Method == zip.Deflate {
		return checked{r}, nil
	}
	offset, err := member.DataOffset()
	if err != nil {
		return nil, corrupt(err)
	}
	return stored{checked{r}, io.NewSectionReader(content, offset, int64(member.UncompressedSize64))}, nil
}

// checked streams a zip member and verifies its checksum at the end.
type checked struct{ from io.Reader }

func (c checked) Read(p []byte) (int, error) {
	n, err := c.from.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = corrupt(err)
	}
	return n, err
}

// stored is a zip member without compression, which also allows random access.
type stored struct {
	io.Reader
	io.ReaderAt
}

func corrupt(err error) error { return fmt.Errorf("%w (%s)", input.ErrCorrupt, err.Error()) }

func listTar(ctx context.Context, name string, content *io.SectionReader, members tree) error {
	r := tar.NewReader(content)
	for count := 0; ctx.Err() == nil; count++ {
		if count > maxMembers || len(members) > maxMembers {
			return tooMany(name)
		}
		before, _ := content.Seek(0, io.SeekCurrent) // cannot fail on a section
		header, err := r.Next()
		offset, _ := content.Seek(0, io.SeekCurrent)
		switch {
		case errors.Is(err, io.EOF) && offset-before >= 512 && endsInZeros(content, offset):
			return nil
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
			return input.Truncated(name, input.Place("byte", content.Size()), "the tar archive lacks its end")
		case err != nil && !errors.Is(err, tar.ErrInsecurePath):
			return input.Damaged(name, input.Place("byte", offset), "a header of the tar archive is invalid")
		}
		switch {
		case header.Typeflag == tar.TypeGNUSparse || header.PAXRecords["GNU.sparse.major"] != "" || header.PAXRecords["GNU.sparse.map"] != "":
			members.add(header.Name, header.Size, func() (io.Reader, error) {
				return nil, errors.New("it is stored as a sparse file, so unpack the archive first")
			})
		case header.Typeflag == tar.TypeReg:
			members.add(header.Name, header.Size, func() (io.Reader, error) { return io.NewSectionReader(content, offset, header.Size), nil })
		case header.Typeflag == tar.TypeSymlink:
			members.add(header.Name, int64(len(header.Linkname)), func() (io.Reader, error) { return nil, errSymlink })
		case header.Typeflag == tar.TypeLink:
			if target := members[clean(header.Linkname)]; target != nil && !target.IsDir() {
				members.add(header.Name, target.size, target.open)
			}
		}
	}
	return ctx.Err()
}

// endsInZeros tells the end marker from an archive that was cut between two members.
func endsInZeros(content io.ReaderAt, offset int64) bool {
	var block [512]byte
	n, _ := content.ReadAt(block[:], offset-int64(len(block)))
	return n == len(block) && block == [512]byte{}
}
