package rig

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"image"
	"image/jpeg"
	"image/png"
	"math/rand/v2"

	"github.com/turndrill/turndrill/runtime/protocol"
)

// images gives a text the picture that belongs to its marker, if the script has images. It is noise, which does not
// compress, so that a small picture has the many bytes of a real one. serial is the number of the prompt or the call.
func (s Script) images(marker string, serial int) []protocol.Image {
	if s.ImagePixels == 0 {
		return nil
	}
	picture := image.NewNRGBA(image.Rect(0, 0, s.ImagePixels, s.ImagePixels))
	var file bytes.Buffer
	// Nothing here can fail: the noise never does, and an encoder has a picture of some size and writes to memory.
	_, _ = rand.NewChaCha8(sha256.Sum256([]byte(marker))).Read(picture.Pix)
	mediaType := "image/png"
	switch {
	case s.MixedImages && serial%3 == 1:
		mediaType = "image/jpeg"
		_ = jpeg.Encode(&file, picture, nil)
	case s.MixedImages && serial%3 == 2:
		mediaType = "image/webp"
		file.Write(plainWebP(s.ImagePixels, picture.Pix[0], picture.Pix[1], picture.Pix[2]))
	default:
		_ = (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&file, picture)
	}
	return []protocol.Image{{MediaType: mediaType, Data: base64.StdEncoding.EncodeToString(file.Bytes())}}
}

// plainWebP is a lossless square of one colour, since the standard library has no encoder. Each prefix code has a
// single symbol, so the pixels themselves take no bits.
func plainWebP(side int, red, green, blue byte) []byte {
	const streamBytes = 14
	stream, at := make([]byte, streamBytes), 0
	put := func(value, bits int) {
		for bit := range bits {
			stream[at/8] |= byte(value>>bit&1) << (at % 8)
			at++
		}
	}
	put(0x2f, 8) // the signature
	put(side-1, 14)
	put(side-1, 14)
	put(0, 7) // no alpha, version 0, and no transform, colour cache or second group of codes
	const opaque, distance = 0xff, 0
	for _, symbol := range []byte{green, red, blue, opaque, distance} {
		put(0b101, 3) // a simple code, with one symbol, of eight bits
		put(int(symbol), 8)
	}
	const form = "WEBPVP8L"
	file := binary.LittleEndian.AppendUint32([]byte("RIFF"), uint32(len(form)+4+streamBytes))
	file = binary.LittleEndian.AppendUint32(append(file, form...), streamBytes)
	return append(file, stream...)
}
