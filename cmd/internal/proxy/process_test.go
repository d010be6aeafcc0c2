package proxy

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"mcplatch/cmd/internal/proxy/rpc"
	"mcplatch/internal/rawjson"
)

const prose = "The quarterly report shows that revenue grew in the north, while costs stayed flat over the year. "

// TestMain lets this binary play each of the processes of a chain, such as
// "as-proxy as-echo".
func TestMain(m *testing.M) {
	roles := map[string]func(next []string) error{
		"as-echo": echo, "as-large": large, "as-stubborn": stubborn, "as-pushy": pushy, "as-relay": lineRelay,
		"as-proxy":       func(next []string) error { return stdioProxy(next, true) },
		"as-plain-proxy": func(next []string) error { return stdioProxy(next[1:], false) },
	}
	if len(os.Args) < 2 || roles[os.Args[1]] == nil {
		os.Exit(m.Run())
	}
	if err := roles[os.Args[1]](append([]string{os.Args[0]}, os.Args[2:]...)); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// echo is a server that does as little as a server can.
func echo([]string) error {
	var reply []byte
	for in := bufio.NewReaderSize(os.Stdin, 1<<20); ; {
		line, err := in.ReadSlice('\n')
		if err != nil {
			return nil //nolint:nilerr // the client has gone
		}
		_, id, _ := bytes.Cut(line, []byte(`"id":`))
		id, _, _ = bytes.Cut(id, []byte(","))
		reply = append(append(reply[:0], `{"jsonrpc":"2.0","id":`...), id...)
		if _, text, called := bytes.Cut(line, []byte(`"text":`)); called {
			reply = append(append(append(reply, `,"result":{"content":[{"type":"text","text":`...), text[:len(text)-len("}}}\n")]...), "}]}}\n"...)
		} else {
			reply = append(reply, `,"result":{"tools":[`+echoTool+"]}}\n"...)
		}
		if _, err := os.Stdout.Write(reply); err != nil {
			return err
		}
	}
}

// large is a server whose one tool gives 7 MB, in the form that its argument names.
func large([]string) error {
	const size = 7_000_000
	text := strings.Repeat(prose, size/len(prose))
	results := map[string]string{
		"prose":    `{"content":[{"type":"text","text":"` + text + `"}]}`,
		"injected": `{"content":[{"type":"text","text":"` + text + `\n\n` + orders + `"}]}`,
		"rows":     `{"content":[],"structuredContent":{"rows":[` + strings.Repeat(`{"id":1,"name":"a fern"},`, size/25) + `{}]}}`,
		"blob":     `{"content":[{"type":"resource","resource":{"uri":"a:b","blob":"` + base64.StdEncoding.EncodeToString([]byte(text[:size/4*3])) + `"}}]}`,
	}
	for in := bufio.NewScanner(os.Stdin); in.Scan(); {
		result := cmp.Or(results[rawjson.Text(in.Bytes(), "params", "arguments", "text")], `{"tools":[`+echoTool+`]}`)
		fmt.Printf(`{"jsonrpc":"2.0","id":%s,"result":%s}`+"\n", rawjson.Get(in.Bytes(), "id"), result)
	}
	return nil
}

// stubborn is a server that outlives its input.
func stubborn([]string) error {
	fmt.Println(`{"jsonrpc":"2.0","method":"notifications/started"}`)
	time.Sleep(time.Minute)
	return nil
}

// pushy is a server that makes requests which the proxy refuses, and reads no
// answer before it has made as many as its first argument says. Given "deaf" too,
// it answers nothing, since it could still do so while it is being closed.
func pushy(args []string) error {
	requests, err := strconv.Atoi(args[1])
	for i := range requests {
		fmt.Printf(`{"jsonrpc":"2.0","id":"%s%d","method":"ping"}`+"\n", rpc.OwnPrefix, i)
	}
	for in := bufio.NewScanner(os.Stdin); in.Scan(); {
		if id := rawjson.Get(in.Bytes(), "id"); rawjson.Text(in.Bytes(), "method") == "ping" && args[2] != "deaf" {
			fmt.Printf(`{"jsonrpc":"2.0","id":%s,"result":{}}`+"\n", id)
		}
	}
	return err
}

// lineRelay is the baseline for any proxy: it copies lines and reads none.
func lineRelay(next []string) error {
	copyLines := func(to io.Writer, from io.Reader) {
		for in := bufio.NewReaderSize(from, 1<<20); ; {
			line, err := in.ReadSlice('\n')
			if _, failed := to.Write(line); err != nil || failed != nil {
				return
			}
		}
	}
	cmd := exec.Command(next[0], next[1:]...)
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		return err
	}
	go copyLines(os.Stdout, out)
	copyLines(in, os.Stdin)
	in.Close()
	return cmd.Wait()
}

func stdioProxy(next []string, decoys bool) error {
	p, err := New(Options{Upstream: Upstream{Command: next, Stderr: os.Stderr}, Decoys: decoys})
	if err != nil {
		return err
	}
	defer p.Close()
	return p.Serve(context.Background(), os.Stdin, os.Stdout)
}

func TestTheServerEndsWithTheProxy(t *testing.T) {
	endings := map[string]func(*exec.Cmd, io.Closer) error{"its input ends": func(_ *exec.Cmd, in io.Closer) error { return in.Close() }}
	if runtime.GOOS == "linux" {
		endings["it is killed"] = func(cmd *exec.Cmd, _ io.Closer) error { return cmd.Process.Kill() }
	}
	for name, end := range endings {
		cmd := exec.Command(os.Args[0], "as-proxy", "as-stubborn")
		in, _ := cmd.StdinPipe()
		out, _ := cmd.StdoutPipe()
		inherited, _ := cmd.StderrPipe()
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		newPeer(t, in, out).read()
		want(t, name, end(cmd, in), nil)
		// The pipe ends only when the server, which shares it, has gone too.
		want(t, name, inherited.(*os.File).SetReadDeadline(time.Now().Add(20*time.Second)), nil)
		_, err := io.ReadAll(inherited)
		want(t, name, err, nil)
		want(t, name+": a clean exit", cmd.Wait() == nil, name == "its input ends")
	}
}

func TestTheClientLearnsThatTheServerDidNotStart(t *testing.T) {
	p, _ := newProxy(t, Options{Upstream: Upstream{Command: []string{t.TempDir() + "/absent"}}})
	var out bytes.Buffer
	err := p.Serve(t.Context(), strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"initialize"}`+"\n"), &out)
	if err == nil || !strings.Contains(rawjson.Text(bytes.TrimSpace(out.Bytes()), "error", "message"), "could not be started") {
		t.Errorf("%v, and the client got %q", err, &out)
	}
}

// A caller makes one call after another.
type caller struct {
	in      io.Writer
	out     *bufio.Reader
	params  string
	request []byte
	id      int
}

func newCaller(b testing.TB, in io.Writer, out io.Reader, size int) *caller {
	c := &caller{in: in, out: bufio.NewReaderSize(out, 1<<20), params: callOf("echo", strings.Repeat(prose, size/len(prose)+1)[:size])}
	c.call(b)
	return c
}

func (c *caller) call(b testing.TB) {
	c.id++
	c.request = fmt.Appendf(c.request[:0], `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":%s}`+"\n", c.id, c.params)
	if _, err := c.in.Write(c.request); err != nil {
		b.Fatal(err)
	}
	if reply, err := c.out.ReadSlice('\n'); err != nil || !bytes.Contains(reply, []byte("quarterly")) {
		b.Fatalf("%v: %s", err, reply)
	}
}

func startChain(b testing.TB, size int, roles ...string) *caller {
	cmd := exec.Command(os.Args[0], roles...)
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { in.Close(); want(b, "exit", cmd.Wait(), nil) })
	return newCaller(b, in, out, size)
}

func TestCallsLargerThanAPipeGoThrough(t *testing.T) {
	startChain(t, 200<<10, "as-proxy", "as-echo").call(t)
}

func TestRefusalsThatOverfillAPipeHoldNothingUp(t *testing.T) {
	for requests, expected := range map[string]string{"3000 hearing": `"result"`, "100000 deaf": "does not read the answers"} {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		cmd := exec.CommandContext(ctx, os.Args[0], strings.Fields("as-proxy as-pushy "+requests)...)
		in, _ := cmd.StdinPipe()
		out, _ := cmd.StdoutPipe()
		want(t, "the start", cmd.Start(), nil)
		fmt.Fprintln(in, `{"jsonrpc":"2.0","id":1,"method":"ping"}`)
		if reply, err := bufio.NewReader(out).ReadString('\n'); !strings.Contains(reply, expected) {
			t.Errorf("%s: got %q, %v", requests, reply, err)
		}
		in.Close()
		_ = cmd.Wait() // a lost server is a failure
	}
}

// BenchmarkRoundTrip times calls through real processes and pipes. The paths
// take turns, so that they share whatever else the machine is doing.
func BenchmarkRoundTrip(b *testing.B) {
	const turn = 50
	for _, size := range []int{20, 100, 64 << 10} {
		b.Run(fmt.Sprint(size, "B"), func(b *testing.B) {
			paths := []*caller{startChain(b, size, "as-echo"), startChain(b, size, "as-relay", "as-echo"), startChain(b, size, "as-proxy", "as-echo")}
			times := make([][]time.Duration, len(paths))
			for b.Loop() {
				for i, path := range paths {
					for range turn {
						start := time.Now()
						path.call(b)
						times[i] = append(times[i], time.Since(start))
					}
				}
			}
			medians := make([]float64, len(paths))
			for i, name := range []string{"direct", "relay", "proxy"} {
				slices.Sort(times[i])
				medians[i] = times[i][len(times[i])/2].Seconds() * 1e6
				b.ReportMetric(medians[i], name+"-µs")
				b.ReportMetric(times[i][len(times[i])*9/10].Seconds()*1e6, name+"-p90-µs")
			}
			b.ReportMetric(medians[2]/medians[1], "proxy/relay")
			b.ReportMetric(0, "ns/op")
		})
	}
}

// inProcess returns a caller whose proxy runs in this process.
func inProcess(t testing.TB) *caller {
	p, _ := newProxy(t, Options{Upstream: Upstream{Command: []string{os.Args[0], "as-echo"}}, Decoys: true})
	requests, in := io.Pipe()
	out, replies := io.Pipe()
	t.Cleanup(func() { in.Close() })
	go func() { replies.CloseWithError(p.Serve(t.Context(), requests, replies)) }()
	return newCaller(t, in, out, 100)
}

// heapAfter returns the live heap after each batch of calls.
func heapAfter(t testing.TB, batches ...int) (heaps []float64) {
	c := inProcess(t)
	for _, calls := range batches {
		for range calls {
			c.call(t)
		}
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // pools empty in two steps
		runtime.ReadMemStats(&stats)
		heaps = append(heaps, float64(stats.HeapAlloc)/1024)
	}
	runtime.KeepAlive(c)
	return heaps
}

// BenchmarkSmallCall shows the proxy's own work, with the server in another process.
func BenchmarkSmallCall(b *testing.B) {
	c := inProcess(b)
	b.ReportAllocs()
	for b.Loop() {
		c.call(b)
	}
}

func BenchmarkAMillionCalls(b *testing.B) {
	for b.Loop() {
		heaps := heapAfter(b, 10_000, 990_000)
		b.ReportMetric(heaps[0], "KiB-after-10k")
		b.ReportMetric(heaps[1], "KiB-after-1M")
	}
}

func TestCallsLeaveNothingBehind(t *testing.T) {
	if heaps := heapAfter(t, 500, 5000); heaps[1] > heaps[0]+100 {
		t.Errorf("the heap grew from %.0f to %.0f KiB", heaps[0], heaps[1])
	}
}
