package scan

import (
	"context"
	"math"
	"sync"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
)

const batchRows = 2048

// An Access is one row of a trace. Thread, Size and Home must not be negative.
type Access struct {
	Address, PC        uint64
	Seq                int64 // ignored unless the trace has FieldSeq
	Thread, Size, Home int32
	Op                 model.Op
}

// A Builder collects accesses into batches for one scan.
type Builder struct {
	batch  model.Batch
	hasSeq bool
	rows   int64
	visit  func(*model.Batch) error
	err    error

	skipped *input.Anomaly // why the current line gave no access
}

// Add appends an access.
func (b *Builder) Add(a Access) {
	if !b.hasSeq {
		a.Seq = b.rows
	}
	to, i := &b.batch, b.batch.Len
	to.Address[i], to.PC[i], to.Seq[i], to.Op[i] = a.Address, a.PC, a.Seq, a.Op
	to.Thread[i], to.Size[i], to.Home[i] = a.Thread, a.Size, a.Home
	b.rows++
	if to.Len++; to.Len == batchRows {
		b.flush()
	}
}

// Err is not nil once the scan's consumer wants no more. The producer should then return.
func (b *Builder) Err() error { return b.err }

func (b *Builder) flush() {
	if b.err == nil && b.batch.Len > 0 {
		batch := Shorten(b.batch, b.batch.Len)
		b.err = b.visit(&batch)
	}
	b.batch.Len = 0
}

// A Producer reads a whole trace from its start. It is called once per scan, perhaps concurrently.
type Producer func(content *input.Content, out *Builder, notes *input.Notes) error

// Stream makes a trace of an input that can only be read from its start.
func Stream(f *input.File, fields model.Fields, produce Producer) *model.Accesses {
	return &model.Accesses{Fields: fields, Source: &stream{file: f, hasSeq: fields.Has(model.FieldSeq), produce: produce}}
}

type stream struct {
	file    *input.File
	hasSeq  bool
	produce Producer

	mu       sync.Mutex
	finished bool // a scan has reached the end, so extent and notes are final
	extent   model.Extent
	notes    *input.Notes
}

func (*stream) Parts() int { return 1 }

func (s *stream) Scan(ctx context.Context, _ int, _ model.Fields, visit func(*model.Batch) error) error {
	return s.ScanMetered(ctx, func(b *model.Batch, _ float64) error { return visit(b) })
}

// ScanMetered also says what share of the file has been read, so that progress needs no pass to count the rows.
func (s *stream) ScanMetered(ctx context.Context, visit func(b *model.Batch, done float64) error) error {
	content, err := s.file.OpenFor(ctx, input.Streaming)
	if err != nil {
		return err
	}
	defer content.Close()
	extent := model.Extent{FirstSeq: math.MaxInt64, LastSeq: math.MinInt64}
	b := &Builder{batch: NewBatch(^model.Fields(0), batchRows), hasSeq: s.hasSeq, visit: func(batch *model.Batch) error {
		for _, seq := range batch.Seq {
			extent.FirstSeq, extent.LastSeq = min(extent.FirstSeq, seq), max(extent.LastSeq, seq)
		}
		return visit(batch, content.Done())
	}}
	notes := &input.Notes{}
	err = s.produce(content, b, notes)
	if err == nil {
		b.flush()
	}
	if b.err != nil {
		err = b.err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.finished {
		s.finished, s.notes = err == nil, notes
		if extent.Count = b.rows; s.finished && b.rows > 0 {
			s.extent = extent
		}
	}
	return err
}

func (s *stream) Extent(ctx context.Context) (model.Extent, error) {
	s.mu.Lock()
	finished, extent := s.finished, s.extent
	s.mu.Unlock()
	if finished {
		return extent, nil
	}
	if err := s.Scan(ctx, 0, 0, func(*model.Batch) error { return nil }); err != nil {
		return model.Extent{}, err
	}
	return s.Extent(ctx)
}

func (s *stream) Warnings() []model.Warning {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.notes.Warnings()
}
