// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The Thumb, Arm and AArch64 instructions that build and undo frames, or change the path. */
#include "host/unwind/flow.h"

#define R7 7
#define SP 13
#define LR 14
#define PC 15
#define X_SP 31

static uint32_t bits(uint32_t code, unsigned int low, unsigned int count)
{
	return code >> low & ((1U << count) - 1);
}

static uint32_t rotate(uint32_t value, unsigned int count)
{
	return count ? value >> count | value << (32 - count) : value;
}

/* @flags has P, U, one bit that is ignored, W and L, as Arm instructions have them from bit 24. */
static void transfer(struct gator_flow *flow, unsigned int first, int second, unsigned int base,
		     uint32_t offset, unsigned int flags)
{
	gator_flow_transfer(flow, first,
			    &(struct gator_transfer){
				    .base = base,
				    .offset = flags & 8 ? (int32_t)offset : -(int32_t)offset,
				    .before = flags & 16,
				    .write_back = (flags & 2) || !(flags & 16),
				    .load = flags & 1,
				    .second = second,
			    });
}

/* These are the same in Arm and Thumb-2 code, but for the top four bits. */
static bool decode_common(struct gator_flow *flow, uint32_t code)
{
	unsigned int base = bits(code, 16, 4);

	if ((code & 0x0fd00000) == 0x08900000) /* ldm */
		gator_flow_multiple(flow, base, code & 0xffff, true, bits(code, 21, 1));
	else if ((code & 0x0fd00000) == 0x09000000) /* stmdb */
		gator_flow_multiple(flow, base, code & 0xffff, false, bits(code, 21, 1));
	else if ((code & 0x0fbf0e00) == 0x0d2d0a00) /* vpush */
		gator_flow_add(flow, SP, SP, -4LL * (code & 0xff));
	else if ((code & 0x0fbf0e00) == 0x0cbd0a00) /* vpop */
		gator_flow_add(flow, SP, SP, 4LL * (code & 0xff));
	else
		return false;
	return true;
}

static void decode_arm_data(struct gator_flow *flow, uint32_t code)
{
	unsigned int from = bits(code, 16, 4), to = bits(code, 12, 4);
	int32_t value = (int32_t)rotate(code & 0xff, 2 * bits(code, 8, 4));

	if ((code & 0x0e5000d0) == 0x004000d0) /* ldrd, strd */
		transfer(flow, to, (int)to + 1, from, bits(code, 8, 4) << 4 | (code & 0xf),
			 bits(code, 20, 5) | !bits(code, 5, 1));
	else if ((code & 0x0fe00000) == 0x02800000) /* add */
		gator_flow_add(flow, to, from, value);
	else if ((code & 0x0fe00000) == 0x02400000) /* sub */
		gator_flow_add(flow, to, from, -(int64_t)value);
	else if ((code & 0x0fef0ff0) == 0x01a00000) /* mov */
		gator_flow_add(flow, to, code & 0xf, 0);
	/* Comparisons, hints and multiplies have other things in that field. */
	else if ((to == SP || to == PC) && bits(code, 23, 2) != 2 && (code & 0x02000090) != 0x90)
		gator_flow_lose(flow, to);
}

static void decode_arm(struct gator_flow *flow, uint32_t code)
{
	flow->conditional = code >> 28 < 0xe;
	if (code >> 28 == 0xf)
		flow->event = bits(code, 25, 3) == 5 ? GATOR_FLOW_CALL : GATOR_FLOW_NEXT;
	else if (bits(code, 24, 4) == 0xb || (code & 0x0ffffff0) == 0x012fff30) /* bl, blx */
		flow->event = GATOR_FLOW_CALL;
	else if (bits(code, 24, 4) == 0xa) /* b */
		gator_flow_branch(flow, 8 + (gator_sign_extend(code, 24) << 2));
	else if ((code & 0x0ffffff0) == 0x012fff10) /* bx */
		gator_flow_jump(flow, code & 0xf);
	else if ((code & 0xfffff000) == 0xe5bcf000) /* ldr pc, [ip, #N]! */
		gator_flow_leave(flow);
	else if ((code & 0x0e400000) == 0x04000000) /* ldr, str */
		transfer(flow, bits(code, 12, 4), -1, bits(code, 16, 4), code & 0xfff,
			 bits(code, 20, 5));
	else if (!bits(code, 26, 2))
		decode_arm_data(flow, code);
	else if (!decode_common(flow, code) &&
		 ((code & 0x0e10f010) == 0x0610f000 || /* ldr pc, [rN, rM] */
		  (code & 0x0e108000) == 0x08108000 || /* another ldm of the PC */
		  (code & 0x0ff000f0) == 0x07f000f0))  /* udf */
		flow->event = GATOR_FLOW_END;
}

static void decode_thumb_branch(struct gator_flow *flow, uint32_t code)
{
	uint32_t sign = bits(code, 26, 1), j1 = bits(code, 13, 1), j2 = bits(code, 11, 1);
	uint32_t low = bits(code, 0, 11) << 1;

	if (code & 0x4000) {
		flow->event = GATOR_FLOW_CALL;
	} else if (code & 0x1000) {
		low |= sign << 24 | !(j1 ^ sign) << 23 | !(j2 ^ sign) << 22 |
		       bits(code, 16, 10) << 12;
		gator_flow_branch(flow, 4 + gator_sign_extend(low, 25));
	} else if (bits(code, 23, 3) != 7) {
		low |= sign << 20 | j2 << 19 | j1 << 18 | bits(code, 16, 6) << 12;
		gator_flow_branch(flow, 4 + gator_sign_extend(low, 21));
		flow->conditional = true;
	}
}

static void decode_thumb_data(struct gator_flow *flow, uint32_t code)
{
	unsigned int from = bits(code, 16, 4), to = bits(code, 8, 4);
	uint32_t plain = bits(code, 26, 1) << 11 | bits(code, 12, 3) << 8 | (code & 0xff);
	/* The forms that repeat a byte are too large for a frame. */
	int64_t value =
		(int32_t)(plain < 0x400 ? plain : rotate(0x80 | (plain & 0x7f), plain >> 7));

	if (to == PC) /* a comparison */
		return;
	if ((code & 0xfbe00000) == 0xf1000000) /* add */
		gator_flow_add(flow, to, from, value);
	else if ((code & 0xfbe00000) == 0xf1a00000) /* sub */
		gator_flow_add(flow, to, from, -value);
	else if ((code & 0xfbf00000) == 0xf2000000) /* addw */
		gator_flow_add(flow, to, from, plain);
	else if ((code & 0xfbf00000) == 0xf2a00000) /* subw */
		gator_flow_add(flow, to, from, -(int64_t)plain);
	else
		gator_flow_lose(flow, to);
}

/* Any case of a switch will do, so it takes the first. */
static void decode_table_branch(struct gator_flow *flow, uint32_t code)
{
	uint32_t cases;

	if (bits(code, 16, 4) == PC && gator_object_word(flow->object, flow->address + 4, &cases))
		gator_flow_branch(flow, 4 + 2 * bits(cases, 0, code & 0x10 ? 16 : 8));
	else
		flow->event = GATOR_FLOW_END;
}

/* @code has the first halfword on top. */
static void decode_thumb_wide(struct gator_flow *flow, uint32_t code)
{
	unsigned int base = bits(code, 16, 4), first = bits(code, 12, 4), load = bits(code, 20, 1);

	if ((code & 0xf8008000) == 0xf0008000)
		decode_thumb_branch(flow, code);
	else if ((code & 0xf8008000) == 0xf0000000 || (code & 0xfe000000) == 0xea000000)
		decode_thumb_data(flow, code);
	else if ((code & 0xfff0ffe0) == 0xe8d0f000) /* tbb, tbh */
		decode_table_branch(flow, code);
	else if ((code & 0xfe400000) == 0xe8400000 && (code & 0x01200000)) /* ldrd, strd */
		transfer(flow, first, (int)bits(code, 8, 4), base, 4 * (code & 0xff),
			 bits(code, 20, 5));
	else if ((code & 0xffe00000) == 0xf8c00000) /* ldr, str [rN, #imm12] */
		transfer(flow, first, -1, base, code & 0xfff, 24 | load);
	else if ((code & 0xffe00800) == 0xf8400800 && base != PC) /* the same with P, U and W */
		transfer(flow, first, -1, base, code & 0xff,
			 bits(code, 9, 2) << 3 | bits(code, 8, 1) << 1 | load);
	else if ((code & 0xfff00000) == 0xf8500000) /* any other ldr */
		gator_flow_lose(flow, first);
	else if (code >> 28 == 0xe)
		decode_common(flow, code);
}

static void decode_thumb_registers(struct gator_flow *flow, uint32_t code)
{
	unsigned int to = bits(code, 7, 1) << 3 | (code & 7), from = bits(code, 3, 4);

	if (code >> 8 == 0x44) { /* add */
		gator_flow_lose(flow, to);
	} else if (code >> 8 == 0x46) { /* mov */
		gator_flow_add(flow, to, from, 0);
	} else if (code == 0x4778) { /* bx pc */
		gator_flow_branch(flow, 4);
		flow->thumb = false;
	} else if (code >> 7 == 0x8e) { /* bx */
		gator_flow_jump(flow, from);
	} else if (code >> 7 == 0x8f) { /* blx */
		flow->event = GATOR_FLOW_CALL;
	}
}

static void decode_thumb(struct gator_flow *flow, uint32_t code)
{
	int64_t byte = code & 0xff;

	flow->size = 2;
	if (code >> 10 == 0x11) {
		decode_thumb_registers(flow, code);
	} else if (code >> 9 == 0x5a) { /* push */
		gator_flow_multiple(flow, SP, byte | bits(code, 8, 1) << LR, false, true);
	} else if (code >> 9 == 0x5e) { /* pop */
		gator_flow_multiple(flow, SP, byte | bits(code, 8, 1) << PC, true, true);
	} else if (code >> 8 == 0xb0) { /* add sp, sub sp */
		gator_flow_add(flow, SP, SP, (code & 0x80 ? -4 : 4) * (byte & 0x7f));
	} else if (code >> 8 == 0xaf) { /* add r7, sp */
		gator_flow_add(flow, R7, SP, 4 * byte);
	} else if (code >> 8 == 0x37 || code >> 8 == 0x3f) { /* adds r7, subs r7 */
		gator_flow_add(flow, R7, R7, code & 0x800 ? -byte : byte);
	} else if (code >> 8 == 0xbf && (code & 0xf)) { /* it */
		flow->guarded = 4 - __builtin_ctz(code);
	} else if (code >> 8 == 0xde || code >> 8 == 0xbe) { /* udf, bkpt */
		flow->event = GATOR_FLOW_END;
	} else if ((code & 0xf500) == 0xb100) { /* cbz, cbnz */
		gator_flow_branch(flow, 4 + (bits(code, 9, 1) << 6 | bits(code, 3, 5) << 1));
		flow->conditional = true;
	} else if (code >> 12 == 0xd && code >> 8 != 0xdf) { /* b with a condition */
		gator_flow_branch(flow, 4 + (gator_sign_extend(code, 8) << 1));
		flow->conditional = true;
	} else if (code >> 11 == 0x1c) { /* b */
		gator_flow_branch(flow, 4 + (gator_sign_extend(code, 11) << 1));
	}
}

/* Where a register field of 31 means the zero register, and for vector registers. */
#define X_OTHER 0

static unsigned int data_register(uint32_t code, unsigned int low)
{
	return bits(code, 26, 1) || bits(code, low, 5) == X_SP ? X_OTHER : bits(code, low, 5);
}

static void decode_arm64_memory(struct gator_flow *flow, uint32_t code)
{
	struct gator_transfer access = { .base = bits(code, 5, 5), .second = -1 };

	access.load = bits(code, 22, 1);
	if ((code & 0x3a000000) == 0x28000000) { /* ldp, stp */
		unsigned int scale = bits(code, 26, 1) ? 2 + (code >> 30) : 2 + (code >> 31);

		access.offset = (int32_t)(gator_sign_extend(code >> 15, 7) << scale);
		access.before = bits(code, 23, 2) != 1;
		access.write_back = bits(code, 23, 1);
		access.second = (int)data_register(code, 10);
	} else if ((code & 0x3b200400) == 0x38000400) { /* ldr, str with write-back */
		access.offset = (int32_t)gator_sign_extend(code >> 12, 9);
		access.before = bits(code, 11, 1);
		access.write_back = true;
	} else if ((code & 0xff800000) == 0xf9000000) { /* ldr, str [xN, #imm12] */
		access.offset = (int32_t)(8 * bits(code, 10, 12));
		access.before = true;
	} else {
		return;
	}
	gator_flow_transfer(flow, data_register(code, 0), &access);
}

static void decode_arm64(struct gator_flow *flow, uint32_t code)
{
	int64_t value = (int64_t)bits(code, 10, 12) << 12 * bits(code, 22, 1);

	if (code >> 26 == 0x25 || (code & 0xfefff000) == 0xd63f0000) { /* bl, blr */
		flow->event = GATOR_FLOW_CALL;
	} else if (code >> 26 == 0x05) { /* b */
		gator_flow_branch(flow, gator_sign_extend(code, 26) << 2);
	} else if (code >> 24 == 0x54 || bits(code, 26, 5) == 0x0d) { /* b.cond, cbz, tbz */
		gator_flow_branch(flow, gator_sign_extend(code >> 5, bits(code, 25, 1) ? 14 : 19)
						<< 2);
		flow->conditional = true;
	} else if ((code & 0xfffffbff) == 0xd65f0bff || /* retaa, retab */
		   code == 0xd61f0220) {		/* br x17, in the PLT */
		gator_flow_leave(flow);
	} else if (code >> 25 == 0x6b) { /* br, ret */
		gator_flow_jump(flow, bits(code, 5, 5));
	} else if (!(code >> 16) || (code & 0xffe0001f) == 0xd4200000) { /* udf, brk */
		flow->event = GATOR_FLOW_END;
	} else if ((code & 0xbf800000) == 0x91000000) { /* add, sub */
		gator_flow_add(flow, code & 0x1f, bits(code, 5, 5),
			       bits(code, 30, 1) ? -value : value);
	} else if ((code & 0xbfe0001f) == 0x8b20001f || /* add or sub sp, a register */
		   (code & 0xff80001f) == 0x9200001f || /* and sp */
		   (code & 0xffa0f81f) == 0x0420501f) { /* addvl or addpl sp */
		gator_flow_lose(flow, X_SP);
	} else {
		decode_arm64_memory(flow, code);
	}
}

void gator_flow_decode(struct gator_flow *flow, uint32_t code)
{
	flow->size = 4;
	if (flow->object->machine == EM_AARCH64)
		decode_arm64(flow, code);
	else if (!flow->thumb)
		decode_arm(flow, code);
	else if ((code & 0xffff) >= 0xe800)
		decode_thumb_wide(flow, rotate(code, 16));
	else
		decode_thumb(flow, code & 0xffff);
}
