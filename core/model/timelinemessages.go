package model

import (
	"cmp"
	"slices"
)

// A halfRef points to a send or a receive. Matching and sorting move these, and each Message is made once.
type halfRef struct{ track, index int32 }

// A pairing is a message in the making. For one that came linked, send.index is its place among the flows.
type pairing struct {
	time          int64
	send, receive halfRef
}

var noHalf = halfRef{None, None}

// messages returns the matched and the linked messages of finished tracks, in order of time.
func (b *TimelineBuilder) messages(tracks []*TrackBuilder) []Message {
	pairings := match(tracks)
	for i, f := range b.flows {
		if time := f.message.Send.Time; f.from != nil || f.to != nil {
			if f.from == nil {
				time = f.message.Receive.Time
			}
			pairings = append(pairings, pairing{time, halfRef{None, int32(i)}, noHalf})
		}
	}
	slices.SortFunc(pairings, func(x, y pairing) int {
		if x.time != y.time {
			return cmp.Compare(x.time, y.time)
		}
		return cmp.Or(x.send.compare(y.send), x.receive.compare(y.receive))
	})
	messages := slices.Grow([]Message(nil), len(pairings))
	parents := parentCache{}
	for _, p := range pairings {
		var m Message
		if p.receive != noHalf {
			track := tracks[p.receive.track]
			h := &track.receives[p.receive.index]
			m = Message{missingEnd(h.partner), track.endpoint(h.time, h.span), h.posted, h.bytes, h.tag, h.communicator}
		}
		switch {
		case p.send.track != None:
			track := tracks[p.send.track]
			h := &track.sends[p.send.index]
			if p.receive == noHalf {
				m = Message{Receive: missingEnd(h.partner), Posted: NoTime, Bytes: None, Tag: h.tag, Communicator: h.communicator}
			}
			if m.Send = track.endpoint(h.time, h.span); h.bytes != None {
				m.Bytes = h.bytes
			}
		case p.send.index != None:
			f := &b.flows[p.send.index]
			m = f.message
			m.Send, m.Receive = parents.linkedEnd(f.from, m.Send), parents.linkedEnd(f.to, m.Receive)
		}
		messages = append(messages, m)
	}
	for _, track := range tracks {
		track.sends, track.receives, track.moved = nil, nil, nil
	}
	b.flows = nil
	return messages
}

func (x halfRef) compare(y halfRef) int {
	return cmp.Or(cmp.Compare(x.track, y.track), cmp.Compare(x.index, y.index))
}

func (t *TrackBuilder) endpoint(time int64, span int32) Endpoint {
	return Endpoint{Time: time, Track: t.place, Span: t.renumbered(span), Rank: t.Thread.Rank}
}

// A parentCache finds the innermost span at a time, without passing each earlier sibling. Of two that touch there, it is the later.
type parentCache map[*TrackBuilder][]int32

func (c parentCache) linkedEnd(track *TrackBuilder, e Endpoint) Endpoint {
	if track == nil {
		return missingEnd(e.Rank)
	}
	if e.Span != AnySpan {
		return track.endpoint(e.Time, e.Span)
	}
	s := &track.spans
	if c[track] == nil {
		parents, path := make([]int32, len(s.Depth)), []int32{None}
		for span, depth := range s.Depth {
			parents[span], path = path[depth], append(path[:depth+1], int32(span))
		}
		c[track] = parents
	}
	after, _ := slices.BinarySearch(s.Start, e.Time+1)
	span, parents := int32(after-1), c[track]
	for span != None && s.End[span] < e.Time {
		span = parents[span]
	}
	return Endpoint{Time: e.Time, Track: track.place, Span: span, Rank: track.Thread.Rank}
}

// match pairs the sends and receives of each channel in order.
func match(tracks []*TrackBuilder) []pairing {
	type channel struct{ from, to, communicator, tag int32 }
	type ends struct{ sends, receives []halfRef }
	channels, count := map[channel]*ends{}, 0
	endsOf := func(key channel) *ends {
		e := channels[key]
		if e == nil {
			e = &ends{}
			channels[key] = e
		}
		return e
	}
	for _, track := range tracks {
		count += len(track.sends)
		for i, h := range track.sends {
			e := endsOf(channel{track.Thread.Rank, h.partner, h.communicator, h.tag})
			e.sends = append(e.sends, halfRef{track.place, int32(i)})
		}
		for i, h := range track.receives {
			e := endsOf(channel{h.partner, track.Thread.Rank, h.communicator, h.tag})
			e.receives = append(e.receives, halfRef{track.place, int32(i)})
		}
	}
	sent := func(r halfRef) int64 { return tracks[r.track].sends[r.index].time }
	posted := func(r halfRef) int64 {
		h := &tracks[r.track].receives[r.index]
		if h.posted != NoTime {
			return h.posted
		}
		return h.time
	}
	pairings := make([]pairing, 0, count)
	for _, e := range channels {
		slices.SortStableFunc(e.sends, func(x, y halfRef) int { return cmp.Compare(sent(x), sent(y)) })
		slices.SortStableFunc(e.receives, func(x, y halfRef) int { return cmp.Compare(posted(x), posted(y)) })
		for i, send := range e.sends {
			p := pairing{sent(send), send, noHalf}
			if i < len(e.receives) {
				p.receive = e.receives[i]
			}
			pairings = append(pairings, p)
		}
		for _, r := range e.receives[min(len(e.sends), len(e.receives)):] {
			pairings = append(pairings, pairing{tracks[r.track].receives[r.index].time, noHalf, r})
		}
	}
	return pairings
}
