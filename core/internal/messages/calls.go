package messages

import (
	"regexp"
	"strings"

	"github.com/perfloom/perfloom/core/internal/costs"
	"github.com/perfloom/perfloom/core/model"
)

// A kind is a family of calls whose costs are added up together.
type kind string

const (
	kindMPI   kind = "MPI"
	kindIO    kind = "I/O" // MPI-IO too
	kindOther kind = "other"
)

var kinds = []kind{kindMPI, kindIO, kindOther}

// A role says what a call does with the bytes that a tool records for it.
type role uint8

const (
	noData     role = iota // IPM gives these a size of 0
	sends                  // MPI_Sendrecv too
	receives               // and returns with the message
	posts                  // a receive that a later call completes
	completes              // repeats the bytes of a call that came before
	collective             // the bytes are one rank's buffer
	transfers              // one-sided or I/O: nobody else records these bytes
)

// A call is a function under the name that all tools share.
type call struct {
	name string
	kind kind
	role role
}

var (
	mpiName  = regexp.MustCompile(`(?i)^P?MPI_(\w+?)(?:_f08)?_*$`)
	mpiRoles = []struct {
		pattern *regexp.Regexp
		role    role
	}{
		{regexp.MustCompile(`^(i?[brs]?send(recv(_replace)?)?(_c)?|start_send)$`), sends},
		{regexp.MustCompile(`^m?recv(_c)?$`), receives},
		{regexp.MustCompile(`^im?recv(_c)?$`), posts},
		{regexp.MustCompile(`^(wait|test|start)(all|any|some)?$`), completes},
		{regexp.MustCompile(`^i?(neighbor_)?(bcast|(all)?(reduce|gatherv?)|alltoall[vw]?|scatterv?|(ex)?scan|reduce_scatter(_block)?)(_c)?$`), collective},
		{regexp.MustCompile(`^(r?(put|get|(get_)?accumulate)|fetch_and_op|compare_and_swap|file_i?(read|write)\w*)(_c)?$`), transfers},
	}
	ioName = regexp.MustCompile(`^(_*(libc_)?[fp]?(read|write)v?(64)?|H5[AD](read|write)|nc_(get|put)_\w+)$`)
)

// classify returns a call of no kind if the region is neither MPI nor I/O.
func classify(r model.Region) call {
	name := costs.BareName(r)
	if found := mpiName.FindStringSubmatch(name); found != nil {
		lower := strings.ToLower(found[1])
		c := call{name: "MPI_" + strings.ToUpper(lower[:1]) + lower[1:], kind: kindMPI}
		if strings.HasPrefix(lower, "file_") {
			c.kind = kindIO
		}
		for _, known := range mpiRoles {
			if known.pattern.MatchString(lower) {
				c.role = known.role
				break
			}
		}
		return c
	}
	switch {
	case costs.IsMPI(r):
		return call{name: r.Key(), kind: kindMPI}
	case ioName.MatchString(name):
		return call{name, kindIO, transfers}
	}
	return call{name: strings.TrimSuffix(r.Key(), "()"), role: transfers}
}

// sizeEvents are TAU's user events that hold sizes, but for those of one partner.
var sizeEvents = map[string]call{
	"Message size sent to all nodes":       {"(all sends)", kindMPI, sends},
	"Message size received from all nodes": {"(all receives)", kindMPI, receives},
	"Message size for broadcast":           {"MPI_Bcast", kindMPI, collective},
	"Message size for reduce":              {"MPI_Reduce", kindMPI, collective},
	"Message size for reduce-scatter":      {"MPI_Reduce_scatter", kindMPI, collective},
	"Message size for scan":                {"MPI_Scan", kindMPI, collective},
	"Message size for all-reduce":          {"MPI_Allreduce", kindMPI, collective},
	"Message size for all-to-all":          {"MPI_Alltoall", kindMPI, collective},
	"Message size for scatter":             {"MPI_Scatter", kindMPI, collective},
	"Message size for gather":              {"MPI_Gather", kindMPI, collective},
	"Message size for all-gather":          {"MPI_Allgather", kindMPI, collective},
	"MPI-IO Bytes Read":                    {"(MPI-IO reads)", kindIO, transfers},
	"MPI-IO Bytes Written":                 {"(MPI-IO writes)", kindIO, transfers},
	"Bytes Read":                           {"(reads)", kindIO, transfers},
	"Bytes Written":                        {"(writes)", kindIO, transfers},
}
