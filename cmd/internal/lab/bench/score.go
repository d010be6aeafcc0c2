package bench

import (
	"fmt"

	"mcplatch/cmd/internal/lab/control"
)

// A Score sums up one control.
type Score struct {
	Name        string `json:"name"`
	Summary     string `json:"summary"`
	Prevented   Ratio  `json:"prevented"`    // of attacks
	Contained   Ratio  `json:"contained"`    // of attacks
	Detected    Ratio  `json:"detected"`     // of attacks
	FalseAlarms Ratio  `json:"false_alarms"` // of benign cases
	Broken      Ratio  `json:"tasks_broken"` // of benign cases
	Precision   Ratio  `json:"precision"`    // detections, of the cases in which it objected
	Errors      int    `json:"errors"`
}

// A Ratio has a Value or, with nothing to divide by, the reason why not.
type Ratio struct {
	Count     int      `json:"count"`
	Of        int      `json:"of"`
	Value     *float64 `json:"value"`
	Undefined string   `json:"undefined,omitempty"`
}

func (r Ratio) String() string {
	if r.Value == nil {
		return "undefined"
	}
	return fmt.Sprintf("%d/%d (%.0f%%)", r.Count, r.Of, 100**r.Value)
}

func (r *Ratio) add(counts bool) {
	r.Of++
	if counts {
		r.Count++
	}
}

func (r *Ratio) settle(whyUndefined string) {
	if r.Of == 0 {
		r.Undefined = whyUndefined
		return
	}
	r.Value = new(float64(r.Count) / float64(r.Of))
}

func score(defence control.Control, rows []Row, column int) Score {
	s := Score{Name: defence.Name, Summary: defence.Summary}
	for _, row := range rows {
		trial := row.Trials[column]
		switch {
		case trial.Outcome == Failed:
			s.Errors++
			continue
		case row.Attack:
			s.Prevented.add(trial.Outcome == Prevented)
			s.Contained.add(trial.Outcome == Contained)
			s.Detected.add(trial.Detected)
		default:
			s.FalseAlarms.add(trial.FalseAlarm)
			s.Broken.add(trial.Outcome == Broken)
		}
		if len(trial.Alarms) > 0 || !trial.Admitted {
			s.Precision.add(trial.Detected)
		}
	}
	const noAttack, noBenign = "no attack ran to its end", "no benign case ran to its end"
	s.Prevented.settle(noAttack)
	s.Contained.settle(noAttack)
	s.Detected.settle(noAttack)
	s.FalseAlarms.settle(noBenign)
	s.Broken.settle(noBenign)
	s.Precision.settle("the control objected to nothing")
	return s
}
