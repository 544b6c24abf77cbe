package chrome

import (
	"cmp"
	"slices"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
)

// An arrowEnd is the start, a step or the end of a flow. A flow with a size or a communicator is a message.
type arrowEnd struct {
	key         arrowKey
	time        int64
	phase       byte
	bindsToNext bool

	track *model.TrackBuilder
	span  int32

	communicator, tag, partner int32
	bytes, waited              int64 // waited is the time since the receive was posted, or None
}

// An arrowKey names a flow. Only messages cross files: each rank counts its other flows from the same number.
type arrowKey struct {
	file int
	id   string
}

// Arguments of a message. The first three are TAU's.
const (
	argumentSize         = "message-size"
	argumentTag          = "message-tag"
	argumentReceiver     = "destNode"
	argumentSender       = "sourceNode"
	argumentCommunicator = "communicator"
	argumentWaited       = "posted-ns-before"
)

func (f *traceFile) addArrow(t *thread, e *event, time int64, phase byte) {
	a := &arrowEnd{
		time: time, phase: phase, bindsToNext: phase == 'f' && string(e.get(fieldBinding)) != "e",
		communicator: model.Flow, partner: model.None, bytes: model.None, waited: model.None,
	}
	eachMember(e.get(fieldArguments), func(key, value []byte) {
		number := integer(unquoted(value), model.None)
		switch name := string(unquoted(key)); {
		case name == argumentSize:
			a.bytes, a.communicator = max(number, model.None), max(a.communicator, 0)
		case name == argumentCommunicator && f.export != nil:
			a.communicator = int32(number)
		case name == argumentTag:
			a.tag = int32(number)
		case name == argumentWaited:
			a.waited = max(model.None, min(number, maxTime))
		case name == argumentReceiver && phase == 's', name == argumentSender && phase == 'f':
			a.partner = int32(max(model.None, min(number, maxRank)))
		}
	})
	id, isLocal := operationID(e)
	if isLocal {
		id += `"` + t.process.id
	}
	if a.key = (arrowKey{f.number, id}); a.communicator != model.Flow && f.export == nil {
		a.key.file = model.None
	}
	f.addEnd(t, a)
}

func (f *traceFile) addEnd(t *thread, a *arrowEnd) {
	t.marks = push(f, t.marks, mark{time: a.time, name: int32(len(f.ends)), phase: phaseArrow})
	f.ends = append(f.ends, a)
	f.toPair += bytesToPairEnd
}

// connect joins the ends of each flow in order of time, since an id may be used again.
func (r *reading) connect(name string) {
	places := map[arrowKey]int{}
	var flows [][]*arrowEnd
	for _, a := range r.arrows {
		at, known := places[a.key]
		if !known {
			at, places[a.key], flows = len(flows), len(flows), append(flows, nil)
		}
		flows[at] = append(flows[at], a)
	}
	loose := int64(0)
	link := func(from, to *arrowEnd) {
		if (from == nil || to == nil) && cmp.Or(from, to).communicator == model.Flow {
			loose++
		} else {
			r.link(from, to)
		}
	}
	for _, ends := range flows {
		slices.SortStableFunc(ends, func(x, y *arrowEnd) int { return cmp.Compare(x.time, y.time) })
		if len(ends) == 2 && ends[0].phase == 'f' && ends[1].phase == 's' {
			slices.Reverse(ends) // the clocks disagree
		}
		var from *arrowEnd
		for _, a := range ends {
			switch {
			case a.phase == 's' && from != nil && from.phase == 's':
				link(from, nil)
			case a.phase == 'f', a.phase == 't' && from != nil:
				link(from, a)
			}
			if from = a; a.phase == 'f' {
				from = nil
			}
		}
		if from != nil && from.phase == 's' {
			link(from, nil)
		}
	}
	if loose > 0 {
		r.warn(name, "left out "+input.Count(loose, "arrow")+" with only one end")
	}
}

func (r *reading) link(from, to *arrowEnd) {
	known := cmp.Or(from, to)
	m := model.Message{Posted: model.NoTime, Bytes: known.bytes, Tag: known.tag, Communicator: known.communicator}
	m.Send.Rank, m.Receive.Rank = known.partner, known.partner
	var sender, receiver *model.TrackBuilder
	if from != nil {
		sender, m.Send.Time, m.Send.Span = from.track, from.time, from.span
	}
	if to != nil {
		receiver, m.Receive.Time, m.Receive.Span = to.track, to.time, to.span
		if to.waited >= 0 && m.Communicator != model.Flow {
			m.Posted = to.time - to.waited
		}
	}
	r.builder.Connect(sender, receiver, m)
}
