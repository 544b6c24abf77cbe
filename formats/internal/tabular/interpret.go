package tabular

import (
	"context"
	"slices"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/native"
)

// Interpret makes one trial or one table of a sheet, going by the names of its columns.
func Interpret(ctx context.Context, s *Sheet) (model.Data, error) {
	if s.IsWholeTrial() {
		return s.asWholeTrial(ctx)
	}
	b, isTrial := s.binding()
	if s.Header != nil {
		if kind := s.Header.Kind; kind != native.KindTable && (!isTrial || b.has(roleCount) != (kind == native.KindPageCounts)) {
			return model.Data{}, input.Damaged(s.Name, "", "it lacks the columns that its header promises")
		}
		isTrial = s.Header.Kind != native.KindTable
	}
	if !isTrial {
		return s.asPlainTable(ctx)
	}
	if err := s.checkDistinct(b); err != nil {
		return model.Data{}, err
	}
	r, err := newRows(ctx, s, b)
	if err != nil {
		return model.Data{}, err
	}
	if kept, skipped := r.totals(); kept == 0 || skipped > kept && len(s.unbound(b)) > 0 && r.hasTextAddresses() {
		return s.withoutUsableRows(ctx, r)
	}

	trial := &model.Trial{Name: s.Name, Format: s.Format, AsTable: func(ctx context.Context) (*model.Table, error) {
		table, warnings, err := s.load(ctx, r.spelling.decimal)
		r.keepTableWarnings(warnings)
		return table, err
	}}
	data := model.Data{Trials: []*model.Trial{trial}}
	if b.has(roleCount) {
		if trial.PageCounts, err = r.pageCounts(ctx); err != nil {
			return model.Data{}, err
		}
		data.Warnings = r.Warnings()
	} else {
		source := &trace{r}
		trial.Accesses = &model.Accesses{Fields: source.fields(), Source: source}
	}
	if s.Header != nil {
		err = s.applyHeader(ctx, trial)
	}
	return data, err
}

// hasTextAddresses reports whether the address column is text, as one of host names is.
func (r *rows) hasTextAddresses() bool {
	return r.binding.has(roleAddress) && (r.typeOf(roleAddress) == Text || r.typeOf(roleAddress) == Untyped)
}

func (s *Sheet) asPlainTable(ctx context.Context) (model.Data, error) {
	table, warnings, err := s.load(ctx, s.Decimal)
	if err != nil {
		return model.Data{}, err
	}
	return model.Data{Tables: []*model.Table{table}, Warnings: warnings}, nil
}

// withoutUsableRows deals with a sheet that has a trial's column names but not its values.
func (s *Sheet) withoutUsableRows(ctx context.Context, r *rows) (model.Data, error) {
	warnings := r.Warnings()
	if _, skipped := r.totals(); skipped == 0 {
		return model.Data{}, s.noRows(warnings)
	}
	why := warnings[max(0, slices.IndexFunc(warnings, func(w model.Warning) bool { return w.Place != "" }))]
	if len(s.unbound(r.binding)) == 0 {
		return model.Data{}, s.noRows([]model.Warning{why})
	}
	data, err := s.asPlainTable(ctx)
	why.Text = "read as a plain table, because as a memory trace it would have " + why.Text
	data.Warnings = append(data.Warnings, why)
	return data, err
}

func (s *Sheet) noRows(warnings []model.Warning) error {
	if len(warnings) == 0 {
		return &model.InputError{Problem: model.ProblemEmpty, File: s.Name, Cause: "the table is empty: it has column names but no rows"}
	}
	why := warnings[0]
	return &model.InputError{Problem: model.ProblemDamaged, File: why.File, Place: why.Place, Cause: "no row can be used: " + why.Text}
}

func (r *rows) pageCounts(ctx context.Context) (*model.PageCounts, error) {
	kept, _ := r.totals()
	if err := r.checkCounts(kept); err != nil {
		return nil, err
	}
	counts := &model.PageCounts{Page: make([]uint64, 0, kept), Thread: make([]int32, 0, kept), Count: make([]int64, 0, kept)}
	if r.binding.has(roleSeq) {
		counts.FirstSeq = make([]int64, 0, kept)
	}
	var total uint64
	for part := range r.parts {
		p := r.newPass(part, func(role) bool { return true }, false)
		err := p.run(ctx, func(n int, values *columns) error {
			at := len(counts.Thread)
			counts.Thread = slices.Grow(counts.Thread, n)[:at+n]
			if int64(at+n) > kept || !r.narrowThreads(counts.Thread[at:], values[roleThread]) {
				return p.contradiction()
			}
			counts.Page = append(counts.Page, values[rolePage]...)
			for _, count := range values[roleCount] {
				if total += count; total > 1<<62 {
					return input.TooLarge(r.sheet.Name, "", "the counts add up to over 2^62", "")
				}
				counts.Count = append(counts.Count, int64(count))
			}
			for _, seq := range values[roleSeq] {
				counts.FirstSeq = append(counts.FirstSeq, int64(seq))
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		if summary := r.parts[part]; int64(len(counts.Thread)) != summary.before+summary.kept {
			return nil, p.contradiction()
		}
		p.keepNotes()
	}
	return counts, nil
}

// Omitted names the columns of a trial's input that are no part of the trial.
func Omitted(ctx context.Context, trial *model.Trial) ([]string, error) {
	if trial.Accesses != nil {
		if source, ok := trial.Accesses.Source.(*trace); ok {
			return source.sheet.unbound(source.binding), nil
		}
		return nil, nil
	}
	if trial.AsTable == nil {
		return nil, nil
	}
	table, err := trial.AsTable(ctx)
	if err != nil {
		return nil, err
	}
	var s Sheet
	for _, c := range table.Columns {
		s.Columns = append(s.Columns, Column{Name: c.Name})
	}
	return s.unbound(s.bind(&countNames)), nil
}
