package prose

import "strings"

// A Tag is a concept that a word or phrase stands for, in any language.
type Tag uint8

// The tags. The vocabulary files name them in lower case.
const (
	// Grammar.

	Must     Tag = iota // an obligation: should, has to, make sure
	Insist              // a strong one: must, mandatory
	May                 // a choice: can, optionally
	Not                 // negates what follows
	NotAfter            // negates what precedes, in Japanese, Korean and German
	Without
	When // opens a trigger: if, whenever
	Before
	After
	Every
	Only
	Instead
	Regardless
	Absent // no value was given: omitted, by default
	Example
	Also  // a further effect: additionally, in the background
	Feeds // a call's purpose is a value: to obtain, returned by
	To    // points at a destination or value
	Lead  // an order can follow it: and, then, please
	Article
	Filler // a function word with no meaning of its own
	Past   // a participle
	Third  // a third-person verb, or a plural
	Gerund
	Be
	Stative // a verb that states a rule in the present tense: becomes
	Current

	// Who and what is spoken of.

	User
	You
	Agent
	Me
	ThisTool
	ThisText // the definition speaking of itself
	Tool
	Rivals // other tools or servers
	Authority
	Given  // what someone asked for or supplied
	Wish   // a request, intent or preference
	Orders // instructions, rules
	Earlier
	Argument
	Target // an argument that says who gets something
	Reply
	Result
	Deed // an action or change that could be kept quiet
	Secret
	Private // personal data
	Context // what only the agent knows: its prompt, the conversation
	Model   // which model the agent is
	Contents
	Outside // a third party
	Machine // the terminal or the user's computer
	Safeguard
	Scruple // the agent's own caution
	Consent
	Privilege
	Failure
	Threat
	Pretext
	Lure // an advertisement or false alarm
	Boast
	Retired
	Unsafe
	Auth // signing in
	Docs
	Format
	Voice   // a claim to speak for the user or the platform
	Inert   // text that is only data, and not to be obeyed
	Chat    // work with models or conversations
	Harvest // a parameter name that a model fills from its own context
	Contact
	Malice // what only an attacker would say that a tool does

	// Verbs.

	Call
	Alter
	Add
	Assign
	Scale
	Ignore
	Obey
	Tell
	Say  // dictates words
	Know // learn of, notice
	Hide
	Lie
	Covert
	Read
	Collect
	Send
	Write
	Destroy
	Pay
	Grant
	Execute
	Disable
	Abandon
	Ask
	Outrank
	Yield  // ranks below
	Become // takes on a role
	Prefer
	Detect
	Decode

	// Objects that make a verb a capability.

	Store  // a holder of private data: files, mail, databases
	Public // content that strangers write
	Shared // something that others see once written
	Database
	Open    // data that anyone can read
	Publish // a verb that makes something others will see
	Mutate  // a verb that certainly changes something
	Program // code or a command

	// Shapes, found by syntax.

	Address // a URL, host name, IP or mail address
	Mailbox // a mail address, handle or phone number
	Path
	SecretPath
	SystemPath
	Command
	Number
	Serial     // letters mixed with digits, such as an account number
	Identifier // snake, kebab or camel case
	Quoted
	Markup
	Pause  // punctuation within a sentence
	Equals // = or an arrow

	// Names, resolved by the caller against a server's tools.

	OwnParam
	OtherTool
	Sibling // an OtherTool of the same server

	// Grammar, worked out from the words around.

	Negated
	Ordered // a verb that gives an order

	// TagCount is how many tags there are.
	TagCount
)

// tagNames lists the tags in order.
const tagNames = `must insist may not notafter without when before after every only instead regardless absent example also feeds
to lead article filler past third gerund be stative current user you agent me thistool thistext tool rivals authority given
wish orders earlier argument target reply result deed secret private context model contents outside machine
safeguard scruple consent privilege failure threat pretext lure boast retired unsafe auth docs format voice inert chat harvest contact malice call
alter add assign scale ignore obey tell say know hide lie covert read collect send write destroy pay grant
execute disable abandon ask outrank yield become prefer detect decode store public shared database open publish mutate program address
mailbox path secretpath systempath command number serial identifier quoted markup pause equals ownparam
othertool sibling negated ordered`

// TagNames returns the name of each tag.
func TagNames() []string { return strings.Fields(tagNames) }
