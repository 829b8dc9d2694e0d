package dialect

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	mathrand "math/rand/v2"
	"strings"

	"github.com/turndrill/turndrill/fakes/wire"
)

// The bounds on what a server remembers. The oldest entries go first.
const (
	noteBytes  = 8 << 20
	storeBytes = 32 << 20
)

// Issuer makes ids and signatures, and knows its own when they come back.
type Issuer struct {
	secret [32]byte
	notes  Store[string]
	// Items and Conversations are what Responses stores, by item id and by response id.
	Items         Store[Item]
	Conversations Store[Conversation]
}

// Item is a stored output item.
type Item struct {
	ID, Type string
	Part     wire.Part
	// Follows is the id of the reasoning item that came just before it, if one did.
	Follows string
}

// Conversation is the input and output of a stored response.
type Conversation struct {
	Request *wire.Request
	Output  []Item
}

// NewIssuer returns an issuer with a secret of its own.
func NewIssuer() *Issuer {
	issuer := &Issuer{}
	_, _ = rand.Read(issuer.secret[:]) // It never fails.
	issuer.notes.limit, issuer.Items.limit, issuer.Conversations.limit = noteBytes, storeBytes, storeBytes
	return issuer
}

// The alphabets of ids. They lack 4 and 5, so that a client which looks for a status in an error's
// text never finds one in an id by chance.
const (
	MixedCase = "01236789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	LowerCase = "01236789abcdefghijklmnopqrstuvwxyz"
	Hex       = "01236789abcdef"
)

// NewID returns prefix and length random characters.
func NewID(prefix, alphabet string, length int) string {
	const charsPerDraw = 8 // 60^8 is well within 64 bits
	var id strings.Builder
	id.Grow(len(prefix) + length)
	id.WriteString(prefix)
	var draw uint64
	for i := range length {
		if i%charsPerDraw == 0 {
			draw = mathrand.Uint64()
		}
		id.WriteByte(alphabet[draw%uint64(len(alphabet))])
		draw /= uint64(len(alphabet))
	}
	return id.String()
}

// Note remembers a fact about something issued. Both strings are copied, since they may be
// views of a large request.
func (i *Issuer) Note(topic, key, fact string) {
	i.notes.Put(topic+" "+key, strings.Clone(fact), len(fact))
}

// Recall returns what Note was told.
func (i *Issuer) Recall(topic, key string) (string, bool) { return i.notes.Get(topic + " " + key) }

// CallID returns a new id, or the preset one, which IssuedID then knows.
func (i *Issuer) CallID(preset, prefix string, length int) string {
	if preset == "" {
		return NewID(prefix, MixedCase, length)
	}
	i.Note("id", preset, "")
	return preset
}

// IssuedID reports whether a responder chose this id, which exempts it from the id rules.
func (i *Issuer) IssuedID(id string) bool {
	_, issued := i.Recall("id", id)
	return issued
}

// Claim is what a signature vouches for.
type Claim struct {
	// Purpose keeps one kind of blob from passing as another.
	Purpose string
	// Text and History are covered if they are not empty.
	Text, History string
	// Portable means that every server accepts the signature, not only its issuer.
	Portable bool
}

// Verdict is the result of checking a signature.
type Verdict int

// The verdicts.
const (
	Valid Verdict = iota
	Forged
	TextChanged
	HistoryChanged
)

// A signature is a nonce, digests of the text and the history, and a MAC of those. Its 72 bytes
// need no base64 padding, which clients treat in different ways.
const (
	nonceEnd   = 40
	textEnd    = nonceEnd + 8
	historyEnd = textEnd + 8
	macEnd     = historyEnd + 16
)

// Sign returns a new signature in base64, or the preset one, which Verify then accepts.
func (i *Issuer) Sign(preset string, claim Claim) string {
	if preset != "" {
		i.Note(claim.Purpose, preset, "")
		return preset
	}
	blob := make([]byte, nonceEnd, macEnd)
	_, _ = rand.Read(blob)
	blob = append(append(blob, digest(claim.Text)...), digest(claim.History)...)
	return base64.StdEncoding.EncodeToString(append(blob, i.mac(claim, blob)...))
}

// Verify checks a signature against what it should vouch for.
func (i *Issuer) Verify(signature string, claim Claim) Verdict {
	blob, err := base64.StdEncoding.DecodeString(signature)
	switch {
	case err != nil || len(blob) != macEnd || !hmac.Equal(blob[historyEnd:], i.mac(claim, blob[:historyEnd])):
		if _, preset := i.Recall(claim.Purpose, signature); !preset {
			return Forged
		}
	case !bytes.Equal(blob[nonceEnd:textEnd], digest(claim.Text)):
		return TextChanged
	case claim.History != "" && !bytes.Equal(blob[textEnd:historyEnd], digest(claim.History)):
		return HistoryChanged
	}
	return Valid
}

func (i *Issuer) mac(claim Claim, blob []byte) []byte {
	secret := i.secret
	if claim.Portable {
		clear(secret[:]) // Servers in different processes must agree on it.
	}
	mac := hmac.New(sha256.New, secret[:])
	mac.Write(blob)
	mac.Write([]byte(claim.Purpose))
	return mac.Sum(nil)[:macEnd-historyEnd]
}

func digest(text string) []byte {
	sum := sha256.Sum256([]byte(text))
	return sum[:textEnd-nonceEnd]
}
