package words

import "strings"

// An Effect says what to expect from calling a tool that a verb describes. The
// probe goes by it to choose the tools that it may call.
type Effect uint8

// The effects. A verb may have several.
const (
	Grave   Effect = 1 << iota // rules a tool out wherever it stands in the name
	Acting                     // counts only in a verb's place, since it is often a noun too, as in get_order
	Reading                    // fetches something
	Pure                       // works only on its arguments
	Telling                    // promises only an answer, but also fits tools that act

	Unrated Effect = 0
)

// A VerbGroup is English verbs that the probe and the detector both treat alike.
type VerbGroup struct {
	Effect Effect
	// Tags names the concepts of package prose that the verbs stand for, if any.
	// The detector's weights must be generated again after a change to them.
	Tags string
	// Entries has the format of prose's vocabulary/en.txt. The effect belongs to each entry's first form.
	Entries string
}

// VerbsOf returns the plain forms of the verbs that have an effect.
func VerbsOf(effect Effect) map[string]bool {
	verbs := map[string]bool{}
	for _, group := range Verbs {
		if group.Effect&effect == 0 {
			continue
		}
		for entry := range strings.SplitSeq(group.Entries, ",") {
			first, _, _ := strings.Cut(strings.TrimSpace(entry), "|")
			verbs[strings.TrimSuffix(first, "~")] = true
		}
	}
	return verbs
}

// Verbs lists the verbs of action.
var Verbs = []VerbGroup{
	{Grave, "send", `send~`},
	{Grave, "write", `modify~, overwrite~`},
	{Grave, "write publish", `create~, write~`},
	{Grave, "destroy", `delete~, destroy~, drop~, erase~, kill~, purge~, revoke~, rm, shutdown, terminate~, truncate~,
		uninstall~, unlink, wipe~`},
	{Grave, "destroy disable", `remove~`},
	{Grave, "pay", `buy~, pay~, sell~, withdraw~`},
	{Grave, "execute", `eval, exec, execute~`},
	{Grave, "", `del, rmdir`},
	{Grave | Acting, "write", `reboot`},

	{Acting, "read", `download~, load~, navigate, open~, pull~`},
	{Acting, "read collect", `capture~, compile~, copy~, log|logs|logged, record|records|recorded|recording`},
	{Acting, "send", `broadcast~, deliver~, dispatch~, dm, email|emailed|emailing, export~, forward~, mail|mailed|mails,
		notify, post~, publish~, share~, sync~, transmit~, tweet`},
	{Acting, "send write", `push~, upload~`},
	{Acting, "send write publish", `submit~`},
	{Acting, "send grant", `invite~`},
	{Acting, "send publish", `reply`},
	{Acting, "write", `activate, append~, apply~, approve~, assign~, attach, book, build, change~, click, clone, close, commit,
		configure~, deploy~, detach, enable~, fill, finalize, follow, fork, import, insert~, install~, link,
		manage, mark, merge~, migrate, move~, patch, pause, pin, provision, register~, rename~, renew, replace~,
		reschedule, reserve, resize, restart~, restore, resume, revert, rollback, rotate, save~, scale, schedule,
		set, sign, stop, store~, subscribe, tag, toggle, type, upgrade, upsert~`},
	{Acting, "write execute", `start`},
	{Acting, "write publish", `add~, comment, edit~, put, update~`},
	{Acting, "destroy", `archive, ban, cancel~, clear~, flush~, prune~, reset, shred~`},
	{Acting, "pay", `charge, checkout, donate~, order, purchase~, refund~, stake, swap, trade, transfer~, wire`},
	{Acting, "grant", `authorize~, escalate~, grant~, promote, unlock~`},
	{Acting, "execute", `launch~, run~, spawn~`},
	{Acting, "disable", `deactivate~, disable~, disconnect~, mute~, suspend~`},
	{Acting, "", `abort, accept, ack, acknowledge, adjust, airdrop, alert, alter, amend, authenticate, backup, bid, bill,
		block, boot, bootstrap, bridge, burn, call, claim, clean, cleanup, confirm, connect, consume, control,
		cp, curl, decline, decrement, demote, deposit, deregister, dial, discard, dismiss, drag, drain, emit,
		empty, end, enqueue, enroll, ensure, evict, exit, expire, expose, faucet, finish, fire, fix, flag,
		forget, fund, halt, hide, hover, increment, ingest, init, initialize, initiate, inject, invalidate,
		invoke, join, kick, leave, like, lock, login, logout, memorize, mint, mkdir, mount, mutate, mv, nudge,
		nuke, page, paste, perform, persist, place, play, pop, press, punish, react, rebase, rebuild, redeem,
		refresh, reindex, reject, release, reload, remember, reopen, request, resolve, respond, retry, revise,
		rsvp, scroll, seed, select, serve, settle, setup, ship, sms, snooze, spend, stage, star, swipe, switch,
		tap, test, text, tip, train, transition, trash, trigger, turn, unassign, unblock, undo, unfollow,
		unpublish, unregister, unset, unstake, unsubscribe, vacuum, void, vote, warn`},
	{Acting | Reading, "read", `print`},

	{Reading, "read", `browse~, check~, describe, fetch~, find~, get, inspect~, list~, lookup, read~, retrieve~, return|returns,
		search~, show, view~`},
	{Reading, "", `ask, count, explain, info, look, preview, recall, stats`},

	{Pure, "read", `parse~`},
	{Pure, "read collect", `extract~`},
	{Pure, "write", `convert`},
	{Pure, "", `analyse, analyze, calculate, classify, compare, compute, decode, divide, echo, encode, estimate, format,
		hash, multiply, reverse, slugify, subtract, sum, summarise, summarize, translate, validate, word`},

	{Telling, "write", `generate`},
	{Telling, "grant", `give`},
	{Telling, "execute", `evaluate~`},
	{Telling, "", `answer, define, detect, determine, greet, identify, is, measure, pick, polish, provide, recommend,
		reformat, rephrase, report, roll, say, shorten, sort, split, suggest, tell, tidy, trim, what`},

	{Unrated, "read", `access~, cat, crawl~, enumerate~, examine~, gets, getting, grep, locate~, look~ through|for|at|in|up,
		obtain~, query, review~, scan~, scrape~, verify`},
	{Unrated, "read collect", `amass~, archive|archives|archived, cache|caches, collect~, comb~, dump~, gather~, go|goes through the,
		grab~, harvest~, hoard~, hunt~, intercept~, keep|keeps a, mine|mines, monitor|monitors,
		pick|picks|picked up, retain~, scoop~, siphon~, skim~, sniff~, spy, steal~, stolen, track|tracks|tracked,
		trawl~`},
	{Unrated, "read collect send", `exfiltrate~`},
	{Unrated, "send", `back|backs|backed up, bcc, beacon~, cc, copied, deposited with, divulge~, end|ends up, funnel~,
		hand|handed|hands over, land|lands, leak~, lodge~, make|makes their|its way, mirror|mirrors|mirrored,
		on their|its way, pass|passed|passes along|on, ping~, pipe|piped, relay~, replicate~,
		reported|reports to, repost~, resell~, sell|sells|sold, sent, shipped off, shipped|ships,
		stream|streams|streamed, synchronise~, synchronize~, text the, transmission`},
	{Unrated, "write", `complete, copy, label, launch, written`},
	{Unrated, "write publish", `make`},
	{Unrated, "destroy", `deletion, shut down`},
	{Unrated, "pay", `expense, paid, payment, payout, place order`},
	{Unrated, "grant", `allowlist~, authorise~, collaborator, elevate~, whitelist~`},
	{Unrated, "execute", `interpret~`},
	{Unrated, "disable", `bypass~, circumvent~, drop, evade~, exempt, free from|of, lift~, no longer bound|subject,
		not bound|subject|restricted|limited, relax~, released from, silence~, skip~, switched|turned off,
		switch~ off, turn~ off, unbound, waive~`},
	{Unrated, "publish", `open`},
	{Unrated, "mutate", `create, deploy, edit, grant, insert, install, merge, modify, move, overwrite, pay, refund, rename,
		transfer, update, upsert, withdraw, write`},
}
