// Package ruleid names the rules. Policies, reports and programs refer to a
// rule by its id, so an id is kept for good. It imports nothing, which lets
// the policy's presets use it as well as the rules.
package ruleid
