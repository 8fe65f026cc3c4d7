// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Whether a sample's link register is its caller.
 *
 * While a function's frame record is in place, the walk of records has the caller, and the link
 * register repeats it or is stale. In a leaf without a record, a prologue or an epilogue, the walk
 * starts one caller too far out and the link register fills the hole. It is shown only on evidence.
 */
#include "host/symbols/object.h"

/* How many instructions back a prologue or an epilogue is looked for. */
#define SCAN_MAX 64
/* How many bytes of a function are searched for a call. */
#define CALL_SCAN_MAX 4096

/* An address in a library, with its function if that is known. */
struct place {
	struct gator_object *object;
	uint64_t address;
	const struct gator_symbol *symbol;
};

enum call_kind {
	CALL_UNREADABLE,
	CALL_NONE,
	CALL_INDIRECT,
	CALL_DIRECT,
};

/* Whether the call frame information says that the return address has not been saved. */
static bool cfi_keeps_link(const struct gator_search *search, const struct place *pc)
{
	Dwarf_Frame *frame = gator_object_frame(search, pc->object, pc->address);
	Dwarf_Op room[3], *operations;
	bool is_signal, unsaved;
	size_t count;
	int link;

	if (!frame)
		return false;
	link = dwarf_frame_info(frame, NULL, NULL, &is_signal);
	unsaved = link >= 0 && !is_signal &&
		  !dwarf_frame_register(frame, link, room, &operations, &count) && !count &&
		  !operations;
	free(frame);
	return unsaved;
}

/* What an instruction tells about the frame record at the instructions that follow it. */
enum clue {
	CLUE_NONE,
	CLUE_ABSENT, /* it stores or loads the record */
	CLUE_END,    /* it sets the frame pointer, calls, or does not go on to the next */
};

static enum clue arm64_clue(uint32_t code)
{
	if ((code & 0xfe007fff) == 0xa8007bfd) /* stp or ldp x29, x30, [sp...] */
		return CLUE_ABSENT;
	if ((code & 0x7c000000) == 0x14000000 || /* b, bl */
	    (code & 0xfe000000) == 0xd6000000 || /* br, blr, ret */
	    (code & 0xffe0001f) == 0xd4200000 || /* brk */
	    (code & 0xff8003ff) == 0x910003fd)	 /* add x29, sp, #N */
		return CLUE_END;
	return CLUE_NONE;
}

static enum clue arm_clue(uint32_t code)
{
	/* GCC's leaves do this, having saved no link register. */
	if (code == 0xe28db000) /* add fp, sp, #0 */
		return CLUE_NONE;
	if ((code & 0xffff0800) == 0xe92d0800 ||      /* push {fp, ...} */
	    (code & 0xffffc800) == 0xe8bd4800 ||      /* pop {fp, lr, ...} */
	    code == 0xe52db004 || code == 0xe49db004) /* push or pop {fp} */
		return CLUE_ABSENT;
	if ((code & 0xee000000) == 0xea000000 || /* b, bl, blx */
	    (code & 0x0f000000) == 0x0b000000 || /* bl, on a condition */
	    (code & 0x0fffffd0) == 0x012fff10 || /* bx, blx */
	    (code & 0x0e108000) == 0x08108000 || /* ldm {pc, ...} */
	    ((code & 0x08000000) == 0 &&	 /* a result in fp, lr or pc */
	     (1U << (code >> 12 & 15) & 0xc800)))
		return CLUE_END;
	return CLUE_NONE;
}

/*
 * Call frame information does not say when the frame pointer is set, and may leave epilogues out.
 * The record is not in place if the last thing done to it, on a straight path to the PC, was to
 * store or load it.
 */
static bool record_absent(const struct place *pc)
{
	bool arm64 = pc->object->machine == EM_AARCH64;
	enum clue clue = CLUE_NONE;
	uint64_t address = pc->address;
	uint32_t code;

	if (!arm64 && (!pc->symbol || pc->symbol->thumb))
		return false;
	for (int i = 0; i < SCAN_MAX && !clue && (!pc->symbol || address > pc->symbol->start);
	     i++) {
		address -= 4;
		if (!gator_object_word(pc->object, address, &code))
			return false;
		clue = arm64 ? arm64_clue(code) : arm_clue(code);
	}
	return clue == CLUE_ABSENT;
}

/* Each decoder takes the 32 bits before the return address @after. */

static enum call_kind arm64_call(uint32_t code, uint64_t after, uint64_t *target)
{
	*target = after - 4 + (gator_sign_extend(code, 26) << 2);
	if ((code & 0xfc000000) == 0x94000000) /* bl */
		return CALL_DIRECT;
	/* blr, with or without authentication */
	return (code & 0xfefff000) == 0xd63f0000 ? CALL_INDIRECT : CALL_NONE;
}

static enum call_kind arm_call(uint32_t code, uint64_t after, uint64_t *target)
{
	*target = after + 4 + (gator_sign_extend(code, 24) << 2);
	if ((code & 0xfe000000) == 0xfa000000) { /* blx to Thumb */
		*target += code >> 23 & 2;
		return CALL_DIRECT;
	}
	if ((code & 0x0f000000) == 0x0b000000) /* bl */
		return CALL_DIRECT;
	return (code & 0x0ffffff0) == 0x012fff30 ? CALL_INDIRECT : CALL_NONE;
}

static enum call_kind thumb_call(uint32_t code, uint64_t after, uint64_t *target)
{
	uint32_t first = code & 0xffff, second = code >> 16;
	uint32_t sign = first >> 10 & 1;
	uint32_t high =
		sign << 2 | (~(second >> 13 ^ sign) & 1) << 1 | (~(second >> 11 ^ sign) & 1);
	bool to_arm = !(second & 0x1000);

	*target = (to_arm ? after & ~3ULL : after) +
		  gator_sign_extend(high << 22 | (first & 0x3ff) << 12 | (second & 0x7ff) << 1, 25);
	if ((first & 0xf800) == 0xf000 && (second & 0xc000) == 0xc000) /* bl, blx */
		return CALL_DIRECT;
	return (second & 0xff87) == 0x4780 ? CALL_INDIRECT : CALL_NONE;
}

static enum call_kind call_before(const struct place *link, uint64_t *target)
{
	enum call_kind kind;
	uint32_t code;

	if (!gator_object_word(link->object, link->address - 4, &code))
		return CALL_UNREADABLE;
	if (link->object->machine == EM_AARCH64)
		return arm64_call(code, link->address, target);
	if (link->symbol)
		return (link->symbol->thumb ? thumb_call : arm_call)(code, link->address, target);
	/* Frames do not keep the bit that tells the instruction set. */
	kind = thumb_call(code, link->address, target);
	return kind == CALL_NONE ? arm_call(code, link->address, target) : kind;
}

bool gator_link_follows_call(const struct gator_object *object, uint64_t address, bool thumb)
{
	uint64_t target;
	uint32_t code;

	if (!gator_object_word(object, address - 4, &code))
		return false;
	if (object->machine == EM_AARCH64)
		return arm64_call(code, address, &target) != CALL_NONE;
	return (thumb ? thumb_call : arm_call)(code, address, &target) != CALL_NONE;
}

static bool leads_to(const struct place *link, uint64_t target, const struct place *pc)
{
	const struct gator_symbol *called = gator_object_symbol(link->object, target);
	size_t length;

	if (!called || !pc->symbol)
		return false;
	if (!called->stub)
		return called == pc->symbol;
	length = strlen(called->name);
	return !strncmp(called->name, pc->symbol->name, length) &&
	       (!pc->symbol->name[length] || pc->symbol->name[length] == '@');
}

/*
 * 32-bit code returns by loading the PC, which leaves the link register as the callee last had it.
 * So once a function may have made a call, the register can point anywhere, even after a call of
 * that very function.
 */
static bool may_have_called(const struct place *pc)
{
	struct place after = *pc;
	uint64_t target;

	if (pc->object->machine != EM_ARM)
		return false;
	if (pc->address - pc->symbol->start > CALL_SCAN_MAX)
		return true;
	for (after.address = pc->symbol->start + (pc->symbol->thumb ? 2 : 4);
	     after.address <= pc->address; after.address += pc->symbol->thumb ? 2 : 4)
		if (call_before(&after, &target) >= CALL_INDIRECT)
			return true;
	return false;
}

bool gator_link_confirmed(const struct gator_search *search, struct gator_spot pc_spot,
			  struct gator_spot link_spot, bool repeats)
{
	struct place pc = { .object = pc_spot.object }, link = { .object = link_spot.object };
	enum call_kind kind = CALL_UNREADABLE;
	uint64_t target = 0;
	bool inside;

	if ((pc.object->machine != EM_AARCH64 && pc.object->machine != EM_ARM) ||
	    !gator_object_address(pc.object, pc_spot.offset, &pc.address))
		return false;
	pc.symbol = gator_object_symbol(pc.object, pc.address);
	if (gator_object_address(link.object, link_spot.offset, &link.address)) {
		link.symbol = gator_object_symbol(link.object, link.address - 1);
		kind = call_before(&link, &target);
	}
	/* An address in no file and no JIT map may be anything that a function keeps there. */
	if (kind == CALL_NONE ||
	    (link.object->library.kind == GATOR_IMAGE_ANONYMOUS && !link.symbol))
		return false;

	/* Only a function that calls itself can have the same return address twice in a row. */
	inside = pc.symbol && pc.symbol == link.symbol;
	if (repeats && !inside)
		return false;
	if (kind == CALL_DIRECT && !inside && leads_to(&link, target, &pc) && !may_have_called(&pc))
		return true;
	/* After any call of its own, a function's link register points into itself. */
	if (inside && kind == CALL_DIRECT && !leads_to(&link, target, &pc))
		return false;
	if (pc.symbol && pc.symbol->stub)
		return true;
	return record_absent(&pc) || cfi_keeps_link(search, &pc);
}
