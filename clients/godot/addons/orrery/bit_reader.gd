extends "json_reader.gd"
## Reads the numbers and the text of a binary view, the highest bit of each byte first. After a
## failure, every number reads as 0.

## Four bytes hold at least this many bits after any position in the first.
const WINDOW_BITS := 25
## No figure of the format has more binary digits than this.
const MAX_DIGITS := 56

## The count of the zeros that each byte begins with. A byte of zeros counts as a window full.
static var _leading_zeros := _count_leading_zeros()

var _bytes: PackedByteArray
## The bytes backwards, after four zeros, since Godot reads only little-endian numbers quickly.
var _reversed: PackedByteArray
var _size: int
var _end: int
var _position := 0


static func _count_leading_zeros() -> PackedByteArray:
	var counts := PackedByteArray([WINDOW_BITS])
	for byte: int in range(1, 256):
		counts.append(8 - String.num_int64(byte, 2).length())
	return counts


func _init(bytes: PackedByteArray) -> void:
	_bytes = bytes
	_size = bytes.size()
	_end = 8 * _size
	_reversed = bytes + PackedByteArray([0, 0, 0, 0])
	_reversed.reverse()


func fail_out_of_range() -> void:
	fail("a binary view has a number that is out of range")


## Reads from 1 to 25 bits.
func bits(count: int) -> int:
	if _position + count > _end:
		fail("a binary view ends too early")
		return 0
	var window := _reversed.decode_u32(_size - (_position >> 3)) << (_position & 7) & 0xffffffff
	_position += count
	return window >> (32 - count)


func unsigned(order: int) -> int:
	var window := _reversed.decode_u32(_size - (_position >> 3)) << (_position & 7) & 0xffffffff
	var length := 2 * _leading_zeros[window >> 24] + order + 1
	if length > WINDOW_BITS or _position + length > _end:
		return _long_unsigned(order)
	_position += length
	return (window >> (32 - length)) - (1 << order)


## This repeats [method unsigned], because a call would take as long as the rest.
func signed(order: int) -> int:
	var window := _reversed.decode_u32(_size - (_position >> 3)) << (_position & 7) & 0xffffffff
	var length := 2 * _leading_zeros[window >> 24] + order + 1
	var code: int
	if length > WINDOW_BITS or _position + length > _end:
		code = _long_unsigned(order)
	else:
		_position += length
		code = (window >> (32 - length)) - (1 << order)
	return code >> 1 ^ -(code & 1)


func text() -> String:
	var length := unsigned(0)
	var start := (_position + 7) >> 3
	if start + length > _size:
		fail("a binary view ends too early")
		return ""
	_position = 8 * (start + length)
	return _bytes.slice(start, start + length).get_string_from_utf8()


func _long_unsigned(order: int) -> int:
	var digits := order
	while bits(1) == 0:
		digits += 1
		if digits > MAX_DIGITS:
			fail_out_of_range()
			return 0
	var value := 1
	for _digit: int in digits:
		value = value << 1 | bits(1)
	return value - (1 << order)
