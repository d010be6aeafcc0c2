package wire

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"testing"
)

func TestGuardDecisions(t *testing.T) {
	g, err := newGuard([]string{"127.0.0.1:8000", "Wiki.Corp.example", "[fd00::1]"})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		host, port, ip string
		want           bool
	}{
		{"a.example", "8443", "93.184.216.34", true},
		{"127.0.0.1", "8000", "127.0.0.1", true},
		{"localhost", "8000", "127.0.0.1", true},
		{"wiki.corp.example.", "443", "10.0.0.5", true},
		{"fd00::1", "80", "fd00::1", true},
		{"127.0.0.1", "8001", "127.0.0.1", false},
		{"a.example", "8000", "127.0.0.1", false},
		{"wiki.corp.example", "80", "169.254.169.254", false},
	} {
		if got := g.check(c.host, c.port, netip.MustParseAddr(c.ip)) == nil; got != c.want {
			t.Errorf("%v: permitted is %v", c, got)
		}
	}
	for _, ip := range []string{
		"0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "100.100.100.200", "169.254.169.254", "168.63.129.16", "224.0.0.1",
		"::", "::1", "::ffff:127.0.0.1", "fe80::1%eth0", "fd00:ec2::254", "64:ff9b::a00:1", "2002:7f00:1::",
	} {
		if g.check("a.example", "443", netip.MustParseAddr(ip)) == nil {
			t.Errorf("%s is permitted", ip)
		}
	}
}

func TestOnlyCheckedAddressesAreDialled(t *testing.T) {
	c, err := NewClient(Network{AllowHosts: []string{"inside.example"}})
	if err != nil {
		t.Fatal(err)
	}
	var dialled []string
	c.lookup = func(context.Context, string, string) ([]netip.Addr, error) {
		return []netip.Addr{netip.MustParseAddr("10.0.0.5"), netip.MustParseAddr("93.184.216.34")}, nil
	}
	c.dial = func(_ context.Context, _, address string) (net.Conn, error) {
		dialled = append(dialled, address)
		return nil, errors.New("fake dialler")
	}
	if _, err := c.dialChecked(t.Context(), "tcp", "a.example:443"); err == nil || !slices.Equal(dialled, []string{"93.184.216.34:443"}) || c.Private() {
		t.Errorf("dialled %v, private %v", dialled, c.Private())
	}
	if _, err := c.dialChecked(t.Context(), "tcp", "inside.example:443"); err == nil || !slices.Contains(dialled, "10.0.0.5:443") || !c.Private() {
		t.Errorf("dialled %v, private %v", dialled, c.Private())
	}
	if c.requests.Proxy != nil {
		t.Error("a proxy is consulted though none was set")
	}
}

func TestBadNetworkSettings(t *testing.T) {
	for _, network := range []Network{
		{AllowHosts: []string{"http://a.example"}}, {AllowHosts: []string{""}}, {Proxy: "proxy:3128"}, {CAFile: "guard_test.go"}, {CAFile: "absent.pem"},
	} {
		if _, err := NewClient(network); err == nil {
			t.Errorf("%+v was accepted", network)
		}
	}
}
