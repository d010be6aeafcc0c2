package extract

import "mcplatch/internal/jsontree"

func (v view) whole() error {
	if v.format.isData() {
		return v.data(v.format)
	}
	return nil
}
func frontMatter(text string) (string, int)               { return text, 0 }
func (v view) embeddedString(*jsontree.Node, position)    {}
func (v view) embeddedList(*jsontree.Node, position) bool { return false }
func isRunKey(string) bool                                { return false }
func isEndpoint(string) bool                              { return false }
