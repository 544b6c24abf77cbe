package formats

import (
	"encoding/binary"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/reportfile"
)

func asUTF16(order binary.AppendByteOrder, text string) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		out = order.AppendUint16(out, unit)
	}
	return string(out)
}

const cleanTable = "app,threads,seconds\nlu é,1,1234.5\nfft,2000,0.25\nfft,4,-3\n"

var tableSpellings = []struct{ name, text, warning string }{
	{"clean", cleanTable, ""},
	{"CRLF", strings.ReplaceAll(cleanTable, "\n", "\r\n"), ""},
	{"CR", strings.ReplaceAll(cleanTable, "\n", "\r"), ""},
	{"BOM", "\ufeff" + cleanTable, ""},
	{"UTF-16 LE", asUTF16(binary.LittleEndian, "\ufeff"+cleanTable), ""},
	{"UTF-16 BE without BOM", asUTF16(binary.BigEndian, cleanTable), ""},
	{"Windows-1252", "app;threads;seconds\nlu \xe9;1;1\xa0234,5\nfft;2\xa0000;0,25\nfft;4;-3\n", ""},
	{"decomposed accent", strings.ReplaceAll(cleanTable, "é", "e\u0301"), ""},
	{"German", "app;threads;seconds\nlu é;1;1.234,5\nfft;2.000;0,25\nfft;4;-3\n", ""},
	{"thousands commas", "app,threads,seconds\nlu é,1,\"1,234.5\"\nfft,\"2,000\",.25\nfft,4,−3\n", ""},
	{"Swiss, exponents and 1.0", "app\tthreads\tseconds\nlu é\t1.0\t1'234.5\nfft\t2'000\t2.5E-01\nfft\t+4\t-3e0\n", ""},
	{"sep line", "sep=:\n" + strings.ReplaceAll(cleanTable, ",", ":"), ""},
	{"stray spaces and quotes", " \"app\" , threads ,seconds \n \"lu é\", 1 , 1234.5\nfft ,\"2000\",0.25\n\tfft,4,-3 \n", ""},
	{"trailing separators", strings.ReplaceAll(cleanTable, "\n", ",\n") + ",,,\n,,,\n", ""},
	{"blank rows and comments", "# made by a script\n\n" + strings.Replace(cleanTable, "\nfft", "\n  \n# warm, now\n\nfft", 1), ""},
	{"header as a comment", "# run 3\n# " + cleanTable, ""},
	{"Markdown", "```\n| app | threads | seconds |\n|:--|---:|---|\n| lu é | 1 | 1234.5 |\n| fft | 2000 | 0.25 |\n| fft | 4 | -3 |\n```\n", ""},
	{"aligned", "app    threads  seconds\nlu é         1   1234.5\nfft       2000     0.25\nfft          4       -3\n", ""},
	{"single spaces", "app threads seconds\n\"lu é\" 1 1234.5\nfft 2000 0.25\nfft 4 -3\n", ""},
	{"aligned by tabs", "app\t\tthreads\tseconds\nlu é\t1\t\t1234.5\nfft\t\t2000\t0.25\nfft\t\t4\t\t-3\n", ""},
	{"titles", "Results, March\nRows:,3,\n,,\n" + cleanTable, "line 1: skipped 2 lines above the header"},
	{"groups above the names", ",run,run\n" + cleanTable, "line 1: skipped 1 line above the header"},
	{"units row", strings.Replace(cleanTable, "\n", "\n,count,s\n", 1), "line 2: skipped a row under the header"},
	{"units row of dashes", strings.Replace(cleanTable, "\n", "\n,-,-\n", 1), "line 2: skipped a row under the header"},
	{"units in cells", "app,threads,seconds\nlu é,1,1234.5 s\nfft,2000,0.25s\nfft,4,-3 s\n", "read column `seconds` as numbers in `s`"},
	{"totals", cleanTable + "Total,2005,1231.75\n", "line 5: skipped the last row, which holds totals"},
	{"joined files", strings.Replace(cleanTable, "fft,4", "\ufeffapp,threads,seconds\nfft,4", 1), "line 4: skipped 1 repeat of the header"},
	{"short row", strings.Replace(cleanTable, "fft,4", "oops,7\nfft,4", 1), "line 4: skipped 1 row without the header's 3 fields: `oops,7`"},
	{"stray quote", strings.Replace(cleanTable, "fft,2000", "\"oops\nfft,2000", 1), "line 3: skipped 1 row"},
	{"cut off", cleanTable + "lu,8", "line 5: skipped the last line, which is cut off"},
	{"JSON lines from Python", `{"app": "lu \u00e9", "threads": 1, "seconds": 1234.5}` + "\n" + `{"app":"fft","threads":"2000","seconds":0.25,}` +
		"\n\n" + `{"app":"fft","threads":4,"seconds":-3}` + "\n" + `{"app":"ff`, "line 5: skipped the last line, which is cut off"},
}

func TestSpellingsOfOneTable(t *testing.T) {
	for _, c := range tableSpellings {
		t.Run(c.name, func(t *testing.T) {
			in := openText(t, c.text)
			wantDump(t, in, "app text: lu é|fft|fft\nthreads int: 1|2000|4\nseconds float: 1234.5|0.25|-3\n")
			wantWarnings(t, in.Warnings, strings.FieldsFunc(c.warning, func(rune) bool { return false })...)
		})
	}
}

var textCases = []struct {
	name, text, want string
	opts             Options
	warnings         []string
}{
	{name: "decimal addresses", text: "Address\n4096\n10\n", want: "trace: address\n0x1000\n0xa\n"},
	{name: "a hex letter makes the column hex", text: "address\n4096\n10\n1F\n", want: "trace: address\n0x4096\n0x10\n0x1f\n"},
	{name: "0x marks one value", text: "address\n0X10\n10\n", want: "trace: address\n0x10\n0xa\n"},
	{name: "a word that is hex", text: "address\n10\nbad\n12\n", want: "trace: address\n0x10\n0xbad\n0x12\n", warnings: []string{"read all of `address` as hex"}},
	{name: "signed kernel address", text: "address\n-8192\n-1\n18446744073709551615\n18446744073709551616\n1\n",
		want: "trace: address\n0xffffffffffffe000\n0xffffffffffffffff\n0x1\n", warnings: []string{"in, line 3: skipped 2 rows"}},
	{name: "address rounded by a spreadsheet", text: "thread,address\n0,1.40737E+14\n1,4096.0\n2,8192\n",
		want: "trace: address, thread\n0x1000 1\n0x2000 2\n", warnings: []string{"line 2: skipped 1 row where `address` is not an exact whole number from 0 up: `1.40737E+14`"}},
	{name: "grouped addresses", text: "thread;address\n0;4.096\n1;1.000\n", want: "trace: address, thread\n0x1000 0\n0x3e8 1\n"},
	{name: "integers with decimals", text: "size,address\n8.000,16\n4.000,32\n", want: "trace: address, size\n0x10 8\n0x20 4\n"},
	{name: "L beside S is a load", text: "op,address\nL,1\nS,2\nM,3\n", want: "trace: address, op\n0x1 R\n0x2 W\n0x3 W\n"},
	{name: "L beside R is a lock", text: "op,address\nl,1\nRead.,2\n1,3\n", want: "trace: address, op\n0x1 L\n0x2 R\n0x3 ?\n",
		warnings: []string{"line 4: took `op` as unknown in 1 row where it is not read, write or lock: `1`"}},
	{name: "pthread_t", text: "tid,addr\n5,1\n140737351870272,2\n0x7ffff75ff640,3\n5,4\n", want: "trace: address, thread\n0x1 0\n0x2 1\n0x3 2\n0x4 0\n",
		warnings: []string{"3 ids were numbered from 0"}},
	{name: "monitor with addresses", text: "Source,Destination,Type,Address\n1,0,L,0x10\n", want: "trace: address, thread, op, home\n0x10 1 L 0\n"},
	{name: "monitor offset beyond the page", text: "source,destination,page,offset\n1,0,1,4096\n1,0,1,8\n", want: "trace: address, thread, home\n0x1008 1 0\n",
		warnings: []string{"line 2: skipped 1 row where `offset` is not a whole number below 4096"}},
	{name: "negative count", text: "page,thread,count\n1,0,-2\n1,1,3\n", want: "counts: {[1] [1] [3] []}\n", warnings: []string{"line 2: skipped 1 row where `count`"}},
	{name: "addresses of hosts", text: "address,seconds\n10.0.0.1,2\n10.0.0.2,3\n", want: "address text: 10.0.0.1|10.0.0.2\nseconds int: 2|3\n", warnings: []string{"read as a plain table"}},
	{name: "allocations", text: "seq,thread,address,size,site\n1,0,16,8,a.c:3\n", want: "seq int: 1\nthread int: 0\naddress uint: 0x10\nsize int: 8\nsite text: a.c:3\n"},
	{name: "missing values", text: "x,y\nNA,none\n-,NULL\n3,b\n#N/A,c\n", want: "x int: ||3|\ny text: none||b|c\n"},
	{name: "spoilt number", text: "x,y\n1,2\n#DIV/0!,inf\n3,4\n", want: "x int: 1||3\ny float: 2||4\n",
		warnings: []string{"line 3: took 1 value in column `x` as missing, for not being a number: `#DIV/0!`", "line 3: took 1 infinite value in column `y`"}},
	{name: "words among numbers", text: "n,y\n1,1\n2,1\n4,1\nauto,1\nmax,1\n", want: "n text: 1|2|4|auto|max\ny int: 1|1|1|1|1\n", warnings: []string{"line 5: read column `n` as text"}},
	{name: "quoted lines and quotes", text: "a,b\n\"x\ny,\"\"z\"\"\",1\n5\" disk,2\n", want: "a text: x\ny,\"z\"|5\" disk\nb int: 1|2\n"},
	{name: "repeated and empty names", text: ",x,X\n0,1,2\n", want: "column_1 int: 0\nx int: 1\nX_2 int: 2\n", warnings: []string{"names repeat: `X`"}},
	{name: "labels typed twice", text: "a,b\nfft,1\nFFT,2\n", want: "a text: fft|FFT\nb int: 1|2\n", warnings: []string{"both `fft` and `FFT`"}},
	{name: "unit in lower case", text: "p,b\n3.5 w,1\n4 w,2\n", want: "p float: 3.5|4\nb int: 1|2\n", warnings: []string{"as numbers in `w`"}},
	{name: "unit moves to the name", text: "n,time,t_ms,wall_ms,size\n1,12 ms,1 ms,2 s,4 KiB\n2,6 ms,2 ms,3 s,8 KiB\n",
		want:     "n int: 1|2\ntime (ms) int: 12|6\nt_ms int: 1|2\nwall_ms (s) int: 2|3\nsize int: 4|8\n",
		warnings: []string{"as numbers in `ms`, and named it `time (ms)`", "`t_ms` as numbers in `ms`", "`wall_ms (s)`", "`size` as numbers in `KiB`"}},
	{name: "unit meets a name that has it", text: "t,t (ms)\n12 ms,1\n6 ms,2\n", want: "t_2 (ms) int: 12|6\nt (ms) int: 1|2\n", warnings: []string{"`t_2 (ms)`"}},
	{name: "units that differ", text: "p,b\n3 mW,1\n4 MW,2\n", want: "p text: 3 mW|4 MW\nb int: 1|2\n", warnings: []string{"its units differ"}},
	{name: "hex that ends as a unit does", text: "commit,old,key,offset,size\n3f9c21a,123456b,0x10A,1B,64B\n3f9c21a,123456b,0x20A,2B,8B\n",
		want:     "commit text: 3f9c21a|3f9c21a\nold text: 123456b|123456b\nkey uint: 0x10a|0x20a\noffset uint: 0x1b|0x2b\nsize int: 64|8\n",
		warnings: []string{"`size` as numbers in `B`"}},
	{name: "a region named total", text: "a,b\nx,1\ny,2\ntotal,9\n", want: "a text: x|y|total\nb int: 1|2|9\n"},
	{name: "one column with decimal commas", text: "seconds\n1,5\n2,25\n", want: "seconds float: 1.5|2.25\n"},
	{name: "three decimals", text: "x,y\n1.234,1\n", want: "x float: 1.234\ny int: 1\n"},
	{name: "decimal comma given", text: "x;y\n1,234;1.500\n", opts: Options{Decimal: "comma"}, want: "x float: 1.234\ny int: 1500\n"},
	{name: "decimal point given", text: "x;y\n1,234;1.500\n", opts: Options{Decimal: "."}, want: "x int: 1234\ny float: 1.5\n"},
	{name: "delimiter given", text: "x:y\n1:2\n", opts: Options{Delimiter: ":"}, want: "x int: 1\ny int: 2\n"},
	{name: "nested JSON", text: `[{"x":1,"y":[{"a":"]"}]},{"x":NaN,"y":2}]`, want: "x int: 1|\n", warnings: []string{"lists or records: `y`"}},
}

func TestTextRules(t *testing.T) {
	for _, c := range textCases {
		t.Run(c.name, func(t *testing.T) {
			in, err := openPaths(t, files{"in": c.text}.fs(), c.opts, "in")
			if err != nil {
				t.Fatal(err)
			}
			wantDump(t, in, c.want)
			wantWarnings(t, in.AllWarnings(), c.warnings...)
		})
	}
}

func TestHexLetterInTheLastRowCounts(t *testing.T) {
	const rows = 5000
	in := openText(t, "address\n"+strings.Repeat("10\n", rows)+"1a\n")
	wantDump(t, in, "trace: address\n"+strings.Repeat("0x10\n", rows)+"0x1a\n")
	wantWarnings(t, in.AllWarnings(), "because of the letters in 1 value such as `1a`")
}

func TestLineCutInsideItsLastNumber(t *testing.T) {
	whole := "thread,address\n" + strings.Repeat("1,0x7f001000\n", 30)
	want := "trace: address, thread\n" + strings.Repeat("0x7f001000 1\n", 30)
	in := openText(t, whole+"1,0x7f0")
	wantDump(t, in, want)
	wantWarnings(t, in.AllWarnings(), "line 32: skipped the last line, which is cut off")
	in = openText(t, strings.TrimSpace(whole))
	wantDump(t, in, want)
	wantWarnings(t, in.AllWarnings())
}

func TestUsersTextIsClippedAndStaysBetweenBackticks(t *testing.T) {
	in := openText(t, "thread,address\n0,1\n0,2\n0,`\x1b[0m"+strings.Repeat("z", 100)+"\n")
	wantWarnings(t, in.AllWarnings(), ": `'\ufffd[0m"+strings.Repeat("z", 35)+"…`")
}

var badTexts = []struct {
	text    string
	problem model.Problem
	message string
}{
	{"```json\n[{\"a\": 1}, {\"a\": 2}]\n```\n", model.ProblemUnknown, "line 1: it is JSON inside a Markdown fence"},
	{"// runs\n/* of\nMonday */\n{\"a\": 1}\n{\"a\": 2}\n", model.ProblemUnknown, "JSON has no comments"},
	{"page\tthread\tcount\n7\t0\t15.000\n8\t1\t2.500\n", model.ProblemAmbiguous, "--decimal"},
	{"", model.ProblemEmpty, "in: the file is empty"},
	{"\ufeff \n\n", model.ProblemEmpty, "the file is empty"},
	{"thread,address\n", model.ProblemEmpty, "column names but no rows"},
	{"[]", model.ProblemEmpty, "no values"},
	{"x;y\n1,234;5\n", model.ProblemAmbiguous, "line 2: `1,234` in column `x` could be a fraction or `1234`. Say which mark starts the decimals, with --decimal"},
	{"x;y\n1.234;5\n", model.ProblemAmbiguous, "--decimal"},
	{"size;address\n8,000;5\n", model.ProblemAmbiguous, "--decimal"},
	{"a,b;c,d;e\n1,x;y,z;2\n", model.ProblemAmbiguous, "--delimiter comma or --delimiter semicolon"},
	{"thread,address\n1,2,5\n2,3,5\n", model.ProblemAmbiguous, "line 2: the header names 2 columns, but this line has 3 fields"},
	{"address,Address\n1,2\n", model.ProblemAmbiguous, "two columns are named `address`"},
	{"0,R,0x10\n1,W,0x20\n", model.ProblemUnknown, "line 1: the table has no header"},
	{"1,2\n3,4\nx,y\n5,6\n", model.ProblemUnknown, "line 1: the table has no header"},
	{"thread,address\nmain,1\n", model.ProblemDamaged, "line 2: no row can be used: skipped 1 row where `thread`"},
	{"Dear reader,\nthis is a letter, not a table.\nIt has 3 lines, no more.\n", model.ProblemUnknown, "text, but not a table"},
	{"2024-01-31 12:00:00,123 INFO started\n2024-01-31 12:00:01,456 INFO stopped\n", model.ProblemUnknown, "not a table"},
	{"==7== Memcheck, a tool\n==7== Copyright 2002, and more\n" + strings.Repeat("==7== in use: 1,024 bytes\n", 30), model.ProblemUnknown, "not a table"},
	{"3 events\nid group name\n1 a f\n2 a g\n3 b h\n", model.ProblemUnknown, "not a table"},
	{"x,y\n" + strings.Repeat("1,2\n", 300) + strings.Repeat("fn=main\n", 400), model.ProblemUnknown, "line 1: it starts like a table"},
	{"\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x03", model.ProblemUnknown, "binary data"},
	{"{\n \"name\": \"x\",\n \"n\": 2\n}\n", model.ProblemUnknown, "JSON, but not a table: it is a single object"},
	{"[{\"x\":1},\n{\"x\":2}", model.ProblemDamaged, "line 2: the file is truncated"},
	{"[{\"x\":1},\n{\"x\" 2}]", model.ProblemDamaged, "line 2: the file is damaged"},
	{reportfile.Signature + "abc", model.ProblemUnsupported, "a saved perfloom report"},
	{files{"xl/workbook.xml": "<x/>"}.zip(0), model.ProblemUnsupported, "Save the table as CSV"},
	{"a" + strings.Repeat(",a", 20000) + "\n1" + strings.Repeat(",1", 20000) + "\n", model.ProblemTooLarge, "over 16,384 columns"},
}

func TestBadFilesNameTheirCause(t *testing.T) {
	for _, c := range badTexts {
		_, err := readAnything(t, c.text, Options{})
		wantError(t, err, c.problem, c.message)
	}
	_, err := readAnything(t, "x,y\n1,2\n"+strings.Repeat("z", 17<<20), Options{})
	wantError(t, err, model.ProblemTooLarge, "line 3: the line is longer than 16 MiB")
}

func TestTraceUsedAsATableWarnsOfItsOtherColumns(t *testing.T) {
	in := openText(t, "address,latency\n1,5\n2,oops\n3,7\nshort\n")
	must(in.Trials[0].AsTable(t.Context()))
	wantWarnings(t, in.AllWarnings(), "line 5: skipped 1 row", "line 3: took 1 value in column `latency` as missing")
}
