// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Titles and descriptions of PMU events: written out for the usual ones, else from a glossary. */
#include <stdio.h>

#include "xml/builtin.h"
#include "xml/pmu.h"

struct phrase {
	const char *key;
	const char *text;
};

/* The first whose key occurs in a mnemonic gives the title. */
static const struct phrase titles[] = {
	{ "STALL", "Stalls" },
	{ "TLB", "TLB" },
	{ "PTW", "TLB" },
	{ "L1D", "L1 data cache" },
	{ "L1I", "L1 instruction cache" },
	{ "L2", "L2 cache" },
	{ "L3", "L3 cache" },
	{ "LL_", "Last-level cache" },
	{ "CACHE", "Cache" },
	{ "BR_", "Branches" },
	{ "PC_WRITE", "Branches" },
	{ "EXC_", "Exceptions" },
	{ "BUS_", "Bus" },
	{ "CYCLES", "Clock" },
	{ "ERR", "Errors" },
	{ "MEM", "Memory accesses" },
	{ "SAMPLE_", "Statistical profiling" },
	{ "SVE", "Vector operations" },
	{ "ASE", "Vector operations" },
	{ "FP_", "Floating point" },
	{ "_SPEC", "Operations" },
	{ "INST", "Instructions" },
	{ "_RETIRED", "Instructions" },
};

/* In the order of strcmp(), like the glossary. */
static const struct phrase descriptions[] = {
	{ "BR_IMMED_RETIRED", "Completed branches whose target is part of the instruction" },
	{ "BR_MIS_PRED", "Branches that the predictor got wrong or did not predict" },
	{ "BR_MIS_PRED_RETIRED", "Completed branches that the predictor got wrong" },
	{ "BR_PRED", "Branches that the predictor could have predicted" },
	{ "BR_RETIRED", "Completed branches" },
	{ "BR_RETURN_RETIRED", "Completed returns from functions" },
	{ "BUS_ACCESS", "Transfers on the bus that leads out of the core" },
	{ "BUS_CYCLES", "Ticks of the bus clock" },
	{ "CACHE_MISSES", "Accesses that missed a cache, usually the last level" },
	{ "CACHE_REFERENCES", "Accesses to a cache, usually the last level" },
	{ "CHAIN", "Overflows of the slot below, which make two slots one wide counter" },
	{ "CID_WRITE_RETIRED", "Writes to the context ID register" },
	{ "CPU_CYCLES", "Ticks of the core's clock while it runs" },
	{ "DTLB_WALK", "Data accesses that needed a walk of the page tables" },
	{ "EXC_RETURN", "Returns from exceptions" },
	{ "EXC_TAKEN", "Exceptions of all kinds, interrupts and system calls included" },
	{ "INST_RENAMED", "Instructions renamed, wrongly speculated ones too; stands in for "
			  "completed instructions" },
	{ "INST_RETIRED", "Completed instructions" },
	{ "INST_SPEC", "Instructions started, whether or not they completed" },
	{ "ITLB_WALK", "Instruction fetches that needed a walk of the page tables" },
	{ "L1D_CACHE", "Accesses to the level 1 data cache" },
	{ "L1D_CACHE_REFILL", "Misses in the level 1 data cache that fetched a line" },
	{ "L1D_CACHE_WB", "Dirty lines written back from the level 1 data cache" },
	{ "L1D_TLB", "Look-ups in the level 1 data TLB" },
	{ "L1D_TLB_REFILL", "Misses in the level 1 data TLB" },
	{ "L1I_CACHE", "Fetches from the level 1 instruction cache" },
	{ "L1I_CACHE_REFILL", "Misses in the level 1 instruction cache that fetched a line" },
	{ "L1I_TLB", "Look-ups in the level 1 instruction TLB" },
	{ "L1I_TLB_REFILL", "Misses in the level 1 instruction TLB" },
	{ "L2D_CACHE", "Accesses to the level 2 cache" },
	{ "L2D_CACHE_REFILL", "Misses in the level 2 cache that fetched a line" },
	{ "L2D_CACHE_WB", "Dirty lines written back from the level 2 cache" },
	{ "L3D_CACHE", "Accesses to the level 3 cache" },
	{ "L3D_CACHE_REFILL", "Misses in the level 3 cache that fetched a line" },
	{ "LD_RETIRED", "Completed instructions that read memory" },
	{ "LL_CACHE_MISS_RD", "Reads that missed the last cache before memory" },
	{ "LL_CACHE_RD", "Reads that reached the last cache before memory" },
	{ "MEMORY_ERROR", "Parity and ECC errors in the core's own memories" },
	{ "MEM_ACCESS", "Data reads and writes, cached or not" },
	{ "PC_WRITE_RETIRED", "Completed instructions that changed the program counter" },
	{ "REF_CPU_CYCLES", "Ticks of a clock that does not follow the core's frequency" },
	{ "STALL", "Cycles in which no operation was sent for execution" },
	{ "STALL_BACKEND", "Cycles lost because the execution units could take no more" },
	{ "STALL_FRONTEND", "Cycles lost because no instruction had been fetched" },
	{ "ST_RETIRED", "Completed instructions that wrote memory" },
	{ "SW_INCR", "Steps that software makes through the increment register" },
	{ "TTBR_WRITE_RETIRED", "Changes of the page tables' base register" },
	{ "UNALIGNED_LDST_RETIRED", "Completed loads and stores at unaligned addresses" },
};

static const struct phrase glossary[] = {
	{ "ADDR", "address" },
	{ "AGU", "for an address" },
	{ "ASE", "Advanced SIMD" },
	{ "BR", "branch" },
	{ "BUS", "bus" },
	{ "COND", "conditional" },
	{ "DABORT", "data abort" },
	{ "DMB", "memory barrier" },
	{ "DSB", "synchronisation barrier" },
	{ "DTLB", "data TLB" },
	{ "EXC", "exception" },
	{ "EXT", "external" },
	{ "FP", "floating-point" },
	{ "HIT", "hit" },
	{ "HWPRF", "by the prefetcher" },
	{ "HWUPD", "update by hardware" },
	{ "IFU", "fetch unit" },
	{ "ILOCK", "interlock" },
	{ "IMMED", "direct" },
	{ "IND", "indirect" },
	{ "INDNR", "indirect, not a return," },
	{ "INST", "instruction" },
	{ "INT", "integer" },
	{ "INVAL", "invalidation" },
	{ "ISB", "instruction barrier" },
	{ "ITLB", "instruction TLB" },
	{ "L1D", "level 1 data" },
	{ "L1I", "level 1 instruction" },
	{ "L2D", "level 2" },
	{ "L2I", "level 2 instruction" },
	{ "L3D", "level 3" },
	{ "LAT", "latency" },
	{ "LD", "load" },
	{ "LDREX", "exclusive load" },
	{ "LDST", "load or store" },
	{ "LL", "last-level" },
	{ "LMISS", "slow miss" },
	{ "LSU", "load/store unit" },
	{ "MEM", "memory" },
	{ "MIS", "wrongly" },
	{ "NOT", "not" },
	{ "OP", "operation" },
	{ "OPS", "operations" },
	{ "PABORT", "instruction abort" },
	{ "PDERR", "predecode error" },
	{ "PERCYC", "summed over cycles" },
	{ "PRF", "prefetch" },
	{ "PRFM", "by a prefetch instruction" },
	{ "PTW", "page table walk" },
	{ "RD", "(reads)" },
	{ "REQ", "request" },
	{ "RETIRED", "(completed)" },
	{ "SPEC", "(speculation included)" },
	{ "ST", "store" },
	{ "STB", "store buffer" },
	{ "STREX", "exclusive store" },
	{ "UNDEF", "undefined instruction" },
	{ "WB", "write-back" },
	{ "WR", "(writes)" },
	{ "WS", "write-streaming" },
};

static int compare_key(const void *key, const void *phrase)
{
	return strcmp(key, ((const struct phrase *)phrase)->key);
}

static const char *look_up(const struct phrase *phrases, size_t count, const char *key)
{
	const struct phrase *found = bsearch(key, phrases, count, sizeof(*phrases), compare_key);

	return found ? found->text : NULL;
}

static const char *title_of(const char *mnemonic)
{
	for (size_t i = 0; i < ARRAY_SIZE(titles); i++)
		if (strstr(mnemonic, titles[i].key))
			return titles[i].text;
	return "Core";
}

/* "L2D_CACHE_WB_VICTIM" gives "Level 2 cache write-back victim". */
static void spell_out(const char *mnemonic, char text[GATOR_PMU_TEXT_SIZE])
{
	char words[GATOR_NAME_SIZE];
	size_t used = 0;
	char *rest = words;

	snprintf(words, sizeof(words), "%s", mnemonic);
	while (rest && used < GATOR_PMU_TEXT_SIZE) {
		char *word = strsep(&rest, "_");
		const char *phrase = look_up(glossary, ARRAY_SIZE(glossary), word);

		/* After a branch it is a prediction; in vector operations, a predicate. */
		if (!strcmp(word, "PRED"))
			phrase = strstr(mnemonic, "SVE") ? "predicate" : "predicted";
		/* Short words that the glossary lacks are abbreviations, and keep their capitals.
		 */
		for (char *at = word; strlen(word) > 3 && *at; at++)
			if (*at >= 'A' && *at <= 'Z')
				*at += 'a' - 'A';
		used += snprintf(text + used, GATOR_PMU_TEXT_SIZE - used, "%s%s", used ? " " : "",
				 phrase ? phrase : word);
	}
	if (*text >= 'a' && *text <= 'z')
		*text -= 'a' - 'A';
}

void gator_pmu_describe(const struct gator_cluster *cluster, int64_t event,
			struct gator_event *description, char text[GATOR_PMU_TEXT_SIZE])
{
	const char *mnemonic = gator_pmu_mnemonic(cluster, event);

	*description = (struct gator_event){
		.event = event,
		.title = title_of(mnemonic),
		.name = mnemonic,
		.mnemonic = mnemonic,
		.description = look_up(descriptions, ARRAY_SIZE(descriptions), mnemonic),
		.per_cpu = true,
	};
	if (text && !*mnemonic) {
		snprintf(text, GATOR_PMU_TEXT_SIZE, "Event 0x%02llx", (unsigned long long)event);
		description->name = text;
		description->description =
			"Particular to this core; see its technical reference manual";
	} else if (text && !description->description) {
		spell_out(mnemonic, text);
		description->description = text;
	}
	gator_event_complete(description);
}
