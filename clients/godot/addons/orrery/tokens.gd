extends RefCounted
## Says when to get a client's next token.

const Reader := preload("json_reader.gd")
const SOONEST_MS := 1000
## This is for a token that seems to have expired, which means that this machine's clock is wrong.
const FALLBACK_MS := 60_000


## How long to wait before getting the next token: half of the time that this one has left.
static func refresh_delay_ms(token: String) -> int:
	var encoded := token.get_slice(".", 1).replace("-", "+").replace("_", "/")
	var padded := encoded.rpad(4 * ceili(encoded.length() / 4.0), "=")
	var reader := Reader.new()
	var claims := reader.parse(Marshalls.base64_to_utf8(padded)) if token.count(".") == 2 else {}
	var left_s := reader.as_float(claims.get("exp")) - Time.get_unix_time_from_system()
	return maxi(int(500 * left_s), SOONEST_MS) if left_s > 0 else FALLBACK_MS
