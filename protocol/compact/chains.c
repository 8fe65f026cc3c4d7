// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "protocol/compact/chains.h"

#include "protocol/pack.h"

/*
 * A frame is a packed integer: an aligned stride from one of the two frames before it, with this
 * in its low bits. Lists often alternate between two pools.
 */
enum link_kind {
	LINK_FROM_LAST,
	LINK_FROM_SECOND_LAST,
	LINK_UNALIGNED, /* the stride from the last follows, as another integer */
	LINK_KINDS = 4,
};

void gator_chain_put(struct gator_columns *out, const uint64_t *frames, size_t count)
{
	uint8_t *at = out->at[COLUMN_BYTES];

	while (count--) {
		const uint64_t *frame = frames + count;
		bool second = distance(frame[0] - frame[2]) < distance(frame[0] - frame[1]) / 16;
		int64_t stride = (int64_t)(frame[0] - frame[1 + second]);

		if (stride % CHAIN_ALIGNMENT) {
			at = gator_pack(at, LINK_UNALIGNED);
			at = gator_pack(at, (int64_t)(frame[0] - frame[1]));
		} else {
			at = gator_pack(at, stride / CHAIN_ALIGNMENT * LINK_KINDS + second);
		}
	}
	out->at[COLUMN_BYTES] = at;
}

static uint64_t get_packed(struct gator_columns *in)
{
	int64_t value = 0;
	const uint8_t *next = gator_unpack(in->at[COLUMN_BYTES], in->end[COLUMN_BYTES], &value);

	if (next)
		in->at[COLUMN_BYTES] += next - in->at[COLUMN_BYTES];
	else
		in->damaged = true;
	return value;
}

void gator_chain_get(struct gator_columns *in, uint64_t *frames, size_t count)
{
	while (count--) {
		uint64_t *frame = frames + count;
		uint64_t link = get_packed(in);
		uint64_t kind = link % LINK_KINDS;

		if (kind >= LINK_UNALIGNED)
			frame[0] = frame[1] + get_packed(in);
		else
			frame[0] = frame[1 + kind] + (link - kind) * (CHAIN_ALIGNMENT / LINK_KINDS);
	}
}
