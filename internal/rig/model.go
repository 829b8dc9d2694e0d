package rig

import (
	"net/http"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/timeline"
)

// Model decides what the fake providers say. The rig never calls two of its methods at once. A model that is also a
// driver.Witness gets to amend each copy of the timeline.
type Model interface {
	// Begin fills in the Text and the Task of a prompt that is about to be sent.
	Begin(prompt *timeline.Prompt, cue Cue)
	// Recognise fills in a request's Thread and Marker. It sees every request, even a listing or one that is refused.
	Recognise(request *wire.Request, record *timeline.Request)
	// Answer replies to a valid request that has just been recognised, and fills in the record's Calls.
	Answer(request *wire.Request, record *timeline.Request) Answer
}

// Stage is what a model has to work with. It may use these only inside its own methods.
type Stage struct {
	// Record is the case so far. Its Requests are not filled in.
	Record *timeline.Timeline
	// Halt ends the running prompt as a runaway.
	Halt func()
}

// Cue is a prompt with the script that it follows.
type Cue struct {
	Ask
	Script Script
	// FollowUp marks the healthy prompt that ends a case.
	FollowUp bool
}

// Answer is a model's reply, and its place in the task.
type Answer struct {
	Reply wire.Reply
	// Step counts the task's replies from 1. Arm.Step and Interruption.Step aim at it. A summary has none.
	Step int
	// Aside means that the reply is no part of the work, so that no fault or interruption lands on it.
	Aside bool
	// Fault and Header are the model's own. A fault that the plan has armed takes the place of this one.
	Fault  fakes.Fault
	Header http.Header
	// Faulted, if set, is called when the reply gets a fault.
	Faulted func()
	// Undisturbed, if set, may change a reply that gets neither a fault nor an interruption.
	Undisturbed func(*wire.Reply)
}
