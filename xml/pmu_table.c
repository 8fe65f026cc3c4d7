// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The events of each core.
 *
 * The event numbers and mnemonics come from Arm Ltd's ARM-software/data (Apache-2.0), commit
 * 6aeb4c8.
 */
#include "xml/pmu_table.h"

#define ALL 0x10000

static const struct gator_mnemonic cortex_a55[] = {
	{ 0xc0, "L3D_CACHE_REFILL_PREFETCH" },
	{ 0xc1, "L2D_CACHE_REFILL_PREFETCH" },
	{ 0xc2, "L1D_CACHE_REFILL_PREFETCH" },
	{ 0xc3, "L2D_WS_MODE" },
	{ 0xc4, "L1D_WS_MODE_ENTRY" },
	{ 0xc5, "L1D_WS_MODE" },
	{ 0xc6, "PREDECODE_ERROR" },
	{ 0xc7, "L3D_WS_MODE" },
	{ 0xc9, "BR_COND_PRED" },
	{ 0xca, "BR_INDIRECT_MIS_PRED" },
	{ 0xcb, "BR_INDIRECT_ADDR_MIS_PRED" },
	{ 0xcc, "BR_COND_MIS_PRED" },
	{ 0xcd, "BR_INDIRECT_ADDR_PRED" },
	{ 0xce, "BR_RETURN_ADDR_PRED" },
	{ 0xcf, "BR_RETURN_ADDR_MIS_PRED" },
	{ 0xd0, "L2D_LLWALK_TLB" },
	{ 0xd1, "L2D_LLWALK_TLB_REFILL" },
	{ 0xd2, "L2D_L2WALK_TLB" },
	{ 0xd3, "L2D_L2WALK_TLB_REFILL" },
	{ 0xd4, "L2D_S2_TLB" },
	{ 0xd5, "L2D_S2_TLB_REFILL" },
	{ 0xd6, "L2D_CACHE_STASH_DROPPED" },
	{ 0xe1, "STALL_FRONTEND_CACHE" },
	{ 0xe2, "STALL_FRONTEND_TLB" },
	{ 0xe3, "STALL_FRONTEND_PDERR" },
	{ 0xe4, "STALL_BACKEND_ILOCK" },
	{ 0xe5, "STALL_BACKEND_ILOCK_AGU" },
	{ 0xe6, "STALL_BACKEND_ILOCK_FPU" },
	{ 0xe7, "STALL_BACKEND_LD" },
	{ 0xe8, "STALL_BACKEND_ST" },
	{ 0xe9, "STALL_BACKEND_LD_CACHE" },
	{ 0xea, "STALL_BACKEND_LD_TLB" },
	{ 0xeb, "STALL_BACKEND_ST_STB" },
	{ 0xec, "STALL_BACKEND_ST_TLB" },
	{ 0, NULL },
};

static const struct gator_mnemonic cortex_a65[] = {
	{ 0xc0, "STB_STALL" },
	{ 0xc1, "BIU_EXT_MEM_REQ" },
	{ 0xc2, "BIU_EXT_MEM_REQ_NC" },
	{ 0xc3, "L1D_PREF_LINE_FILL" },
	{ 0xc4, "L2D_PREF_LINE_FILL" },
	{ 0xc5, "L3_PREF_LINE_FILL" },
	{ 0xc6, "L1D_WS_MODE_ENTER" },
	{ 0xc7, "L1D_WS_MODE" },
	{ 0xc8, "L2D_WS_MODE" },
	{ 0xc9, "L3D_WS_MODE" },
	{ 0xca, "TLB_L2TLB_LLWALK_ACCESS" },
	{ 0xcb, "TLB_L2TLB_LLWALK_REFILL" },
	{ 0xcc, "TLB_L2TLB_L2WALK_ACCESS" },
	{ 0xcd, "TLB_L2TLB_L2WALK_REFILL" },
	{ 0xce, "TLB_L2TLB_S2_ACCESS" },
	{ 0xcf, "TLB_L2TLB_S2_REFILL" },
	{ 0xd0, "IFU_IC_MISS_WAIT" },
	{ 0xd1, "IFU_IUTLB_MISS_WAIT" },
	{ 0xd2, "IFU_MICRO_COND_MISPRED" },
	{ 0xd3, "IFU_MICRO_CADDR_MISPRED" },
	{ 0xd4, "IFU_MICRO_HIT" },
	{ 0xd6, "IFU_MICRO_NEG_HIT" },
	{ 0xd7, "IFU_MICRO_CORRECTION" },
	{ 0xd8, "IFU_MICRO_NO_INSTR1" },
	{ 0xd9, "IFU_MICRO_NO_PRED" },
	{ 0xda, "IFU_FLUSHED_TLB_MISS" },
	{ 0xdb, "IFU_FLUSHED_EXCL_TLB_MISS" },
	{ 0xdc, "IFU_ALL_THRDS_RDY" },
	{ 0xdd, "IFU_WIN_ARB_OTHER_RDY" },
	{ 0xde, "IFU_WIN_ARB_OTHER_ACT" },
	{ 0xdf, "IFU_NOT_RDY_FOR_ARB" },
	{ 0xe0, "IFU_GOTO_IDLE" },
	{ 0xe1, "IFU_IC_LOOKUP_UNDER_MISS" },
	{ 0xe2, "IFU_IC_MISS_UNDER_MISS" },
	{ 0xe3, "IFU_INSTR_PUSHED" },
	{ 0xe4, "IFU_IC_LF_SP" },
	{ 0xe8, "DPU_BR_COND_RETIRED" },
	{ 0xe9, "DPU_BR_IND_MIS" },
	{ 0xea, "DPU_BR_COND_MIS" },
	{ 0xeb, "DPU_MEM_ERR_IFU" },
	{ 0xec, "DPU_MEM_ERR_DCU" },
	{ 0xed, "DPU_MEM_ERR_TLB" },
	{ 0xf0, "L2_L1D_CACHE_WB_UNATT" },
	{ 0xf1, "L2_L2D_CACHE_UNATT" },
	{ 0xf2, "L2_L2D_CACHE_RD_UNATT" },
	{ 0xf3, "L2_L3D_CACHE_UNATT" },
	{ 0xf4, "L2_L3D_CACHE_RD_UNATT" },
	{ 0xf5, "L2_L3D_CACHE_ALLOC_UNATT" },
	{ 0xf6, "L2_L3D_CACHE_REFILL_UNATT" },
	{ 0xf7, "L2D_CACHE_STASH_DROPPED" },
	{ 0, NULL },
};

static const struct gator_mnemonic cortex_a73[] = {
	{ 0xc0, "LF_STALL" },
	{ 0xc1, "PTW_STALL" },
	{ 0xc2, "I_TAG_RAM_RD" },
	{ 0xc3, "I_DATA_RAM_RD" },
	{ 0xc4, "I_BTAC_RAM_RD" },
	{ 0xd3, "D_LSU_SLOT_FULL" },
	{ 0xd8, "LS_IQ_FULL" },
	{ 0xd9, "DP_IQ_FULL" },
	{ 0xda, "DE_IQ_FULL" },
	{ 0xdc, "EXC_TRAP_HYP" },
	{ 0xde, "ETM_EXT_OUT0" },
	{ 0xdf, "ETM_EXT_OUT1" },
	{ 0xe0, "MMU_PTW" },
	{ 0xe1, "MMU_PTW_ST1" },
	{ 0xe2, "MMU_PTW_ST2" },
	{ 0xe3, "MMU_PTW_LSU" },
	{ 0xe4, "MMU_PTW_ISIDE" },
	{ 0xe5, "MMU_PTW_PLD" },
	{ 0xe6, "MMU_PTW_CP15" },
	{ 0xe7, "PLD_UTLB_REFILL" },
	{ 0xe8, "CP15_UTLB_REFILL" },
	{ 0xe9, "UTLB_FLUSH" },
	{ 0xea, "TLB_ACCESS" },
	{ 0xeb, "TLB_MISS" },
	{ 0xec, "DCACHE_SELF_HIT_VIPT" },
	{ 0, NULL },
};

static const struct gator_mnemonic cortex_a75[] = {
	{ 0xc0, "LF_STALL" },	   { 0xc1, "PTW_STALL" },
	{ 0xc2, "I_TAG_RAM_RD" },  { 0xc3, "I_DATA_RAM_RD" },
	{ 0xc4, "I_BTAC_RAM_RD" }, { 0xd3, "D_LSU_SLOT_FULL" },
	{ 0xd8, "LS_IQ_FULL" },	   { 0xd9, "DP_IQ_FULL" },
	{ 0xda, "DE_IQ_FULL" },	   { 0xdc, "EXC_TRAP_HYP" },
	{ 0xde, "ETM_EXT_OUT0" },  { 0xdf, "ETM_EXT_OUT1" },
	{ 0xe0, "MMU_PTW" },	   { 0xe1, "MMU_PTW_ST1" },
	{ 0xe2, "MMU_PTW_ST2" },   { 0xe3, "MMU_PTW_LSU" },
	{ 0xe4, "MMU_PTW_ISIDE" }, { 0xe5, "MMU_PTW_PLD" },
	{ 0xe6, "MMU_PTW_CP15" },  { 0xe7, "L1PLD_TLB_REFILL" },
	{ 0xe8, "L2PLD_TLB" },	   { 0xe9, "UTLB_FLUSH" },
	{ 0xea, "TLB_ACCESS" },	   { 0xeb, "L1PLD_TLB" },
	{ 0xec, "PLDTLB_WALK" },   { 0, NULL },
};

static const struct gator_mnemonic cortex_a510[] = {
	{ 0xc1, "L2D_CACHE_REFILL_PREFETCH" },
	{ 0xc2, "L1D_CACHE_REFILL_PREFETCH" },
	{ 0xc3, "L2D_WS_MODE" },
	{ 0xc4, "L1D_WS_MODE_ENTRY" },
	{ 0xc5, "L1D_WS_MODE" },
	{ 0xc7, "L3D_WS_MODE" },
	{ 0xc8, "LL_WS_MODE" },
	{ 0xc9, "BR_COND_PRED" },
	{ 0xca, "BR_INDIRECT_MIS_PRED" },
	{ 0xcb, "BR_INDIRECT_ADDR_MIS_PRED" },
	{ 0xcc, "BR_COND_MIS_PRED" },
	{ 0xcd, "BR_INDIRECT_ADDR_PRED" },
	{ 0xce, "BR_RETURN_ADDR_PRED" },
	{ 0xcf, "BR_RETURN_ADDR_MIS_PRED" },
	{ 0xd0, "L2D_WALK_TLB" },
	{ 0xd1, "L2D_WALK_TLB_REFILL" },
	{ 0xd4, "L2D_S2_TLB" },
	{ 0xd5, "L2D_S2_TLB_REFILL" },
	{ 0xd6, "L2D_CACHE_STASH_DROPPED" },
	{ 0xe1, "STALL_FRONTEND_CACHE" },
	{ 0xe2, "STALL_FRONTEND_TLB" },
	{ 0xe3, "STALL_FRONTEND_PDERR" },
	{ 0xe4, "STALL_BACKEND_ILOCK" },
	{ 0xe5, "STALL_BACKEND_ILOCK_ADDR" },
	{ 0xe6, "STALL_BACKEND_ILOCK_VPU" },
	{ 0xe7, "STALL_BACKEND_LD" },
	{ 0xe8, "STALL_BACKEND_ST" },
	{ 0xe9, "STALL_BACKEND_LD_CACHE" },
	{ 0xea, "STALL_BACKEND_LD_TLB" },
	{ 0xeb, "STALL_BACKEND_ST_STB" },
	{ 0xec, "STALL_BACKEND_ST_TLB" },
	{ 0xed, "STALL_BACKEND_VPU_HAZARD" },
	{ 0xee, "STALL_SLOT_BACKEND_ILOCK" },
	{ 0, NULL },
};

static const struct gator_mnemonic cortex_a520[] = {
	{ 0xc3, "L2D_WS_MODE" },
	{ 0xc4, "L1D_WS_MODE_ENTRY" },
	{ 0xc5, "L1D_WS_MODE" },
	{ 0xc7, "L3D_WS_MODE" },
	{ 0xc8, "LL_WS_MODE" },
	{ 0xd0, "L2D_WALK_TLB" },
	{ 0xd1, "L2D_WALK_TLB_REFILL" },
	{ 0xd4, "L2D_S2_TLB" },
	{ 0xd5, "L2D_S2_TLB_REFILL" },
	{ 0xd6, "L2D_CACHE_STASH_DROPPED" },
	{ 0xd7, "L1D_TLB_REFILL_ETS" },
	{ 0xda, "L2D_CACHE_REFILL_HWPRF_SPATIAL" },
	{ 0xdb, "L2D_CACHE_REFILL_HWPRF_OFFSET" },
	{ 0xdc, "L2D_CACHE_REFILL_HWPRF_PATTERN" },
	{ 0xdd, "L2D_CACHE_REFILL_HWPRF_TLBD" },
	{ 0xde, "L3D_CACHE_HWPRF_STRIDE" },
	{ 0xdf, "L3D_CACHE_HWPRF_OFFSET" },
	{ 0xe5, "STALL_BACKEND_ILOCK_ADDR" },
	{ 0xe6, "STALL_BACKEND_ILOCK_VPU" },
	{ 0xed, "STALL_BACKEND_BUSY_VPU_HAZARD" },
	{ 0xee, "STALL_SLOT_BACKEND_ILOCK" },
	{ 0xf0, "INST_SPEC_LDST_NUKE" },
	{ 0x8125, "BUS_REQ_RD_PERCYC" },
	{ 0x8171, "CAS_NEAR_PASS" },
	{ 0x8172, "CAS_NEAR_SPEC" },
	{ 0x8173, "CAS_FAR_SPEC" },
	{ 0x818d, "BUS_REQ_RD" },
	{ 0x81bc, "L1D_CACHE_REFILL_HWPRF" },
	{ 0x81bd, "L2D_CACHE_REFILL_HWPRF" },
	{ 0x8285, "L2D_CACHE_PRF" },
	{ 0x828d, "L2D_CACHE_REFILL_PRF" },
	{ 0x829a, "LL_CACHE_REFILL" },
	{ 0x82fa, "DTLB_WALK_HWPRF" },
	{ 0, NULL },
};

static const struct gator_mnemonic cortex_a720[] = {
	{ 0x8171, "CAS_NEAR_PASS" },	    { 0x8172, "CAS_NEAR_SPEC" },
	{ 0x8173, "CAS_FAR_SPEC" },	    { 0x8284, "L1D_CACHE_PRF" },
	{ 0x8285, "L2D_CACHE_PRF" },	    { 0x828c, "L1D_CACHE_REFILL_PRF" },
	{ 0x828d, "L2D_CACHE_REFILL_PRF" }, { 0, NULL },
};

static const struct gator_mnemonic cortex_x4[] = {
	{ 0x7f, "CSDB_SPEC" },
	{ 0x81c0, "L1I_CACHE_HIT_RD" },
	{ 0x81d0, "L1I_CACHE_HIT_RD_FPRFM" },
	{ 0x81e0, "L1I_CACHE_HIT_RD_FHWPRF" },
	{ 0x8200, "L1I_CACHE_HIT" },
	{ 0x8208, "L1I_CACHE_HIT_PRFM" },
	{ 0x8240, "L1I_LFB_HIT_RD" },
	{ 0x8250, "L1I_LFB_HIT_RD_FPRFM" },
	{ 0x8260, "L1I_LFB_HIT_RD_FHWPRF" },
	{ 0, NULL },
};

const struct gator_core_events gator_core_events[] = {
	/* ARM11 MPCore */
	{ 0x41b02, 0, gator_arm11_mpcore_names, "0-14 ff" },
	/* ARM1136 */
	{ 0x41b36, 0, gator_arm11_names, "0-7 9-d f-12 20-22 ff" },
	/* ARM1156 */
	{ 0x41b56, 0, gator_arm11_names, "0-2 5-7 9-d 10-14 20-22 30-38 ff" },
	/* ARM1176 */
	{ 0x41b76, 0, gator_arm11_names, "0-7 9-d f-12 20-26 ff" },
	/* Cortex-A5 */
	{ 0x41c05, ALL, NULL, "0-15 86-87 c0-c9" },
	/* Cortex-A7 */
	{ 0x41c07, ALL, NULL, "0-19 1d 60-61 86-87 c0-ca" },
	/* Cortex-A8 */
	{ 0x41c08, 0x40, gator_cortex_a8_names, "0-12 40-5a 70-72" },
	/* Cortex-A9 */
	{ 0x41c09, 0x40, gator_cortex_a9_names,
	  "0-7 9-d f-10 12 40-42 50-51 60-6b 6e 70-74 80-86 8a-8e 90-93 a0-a5" },
	/* Cortex-A17 */
	{ 0x41c0e, ALL, NULL,
	  "1-5 8-b 10-19 1b-1d 40-41 50-51 56-58 60 62-6a 6c 6e-76 78-7a 7c-7e 81 8a c0-c4 ca "
	  "d3 d8-dc de-eb" },
	/* Cortex-A15 */
	{ 0x41c0f, ALL, NULL,
	  "0-5 8-b 10-1d 40-43 46-48 4c-4d 50-53 56-58 60-6a 6c-6e 70-76 78-7a 7c-7e" },
	/* Cortex-A32 */
	{ 0x41d01, ALL, NULL, "0-1a 1d-1e 60-61 7a 86-87 c0-c2 c4-cc d0-d2 e0-e8" },
	/* Cortex-A34 */
	{ 0x41d02, ALL, NULL, "0-1a 1d-1e 60-61 7a 86-87 c0-c2 c4-c5 c7-cc d0-d2 e0-e8" },
	/* Cortex-A53 */
	{ 0x41d03, ALL, gator_cortex_a53_names, "0-1a 1d-1e 60-61 7a 86-87 c0-cc d0-d2 e0-e8" },
	/* Cortex-A35 */
	{ 0x41d04, ALL, NULL, "0-1b 1d-1e 60-61 73-75 77 7a 86-87 c0-c2 c4-cc d0-d2 e0-e8" },
	/* Cortex-A55 */
	{ 0x41d05, ALL, cortex_a55,
	  "0-1e 20-26 29-2b 2d 2f 34-38 40-45 50-53 60-61 66-67 70-7a 86-87 a0 a2 c0-c7 c9-d6 "
	  "e1-ec" },
	/* Cortex-A65 */
	{ 0x41d06, ALL, cortex_a65,
	  "0-e 10-1e 20-26 29-2b 2d 2f 34-38 40-45 50-53 60-61 66-6a 70-75 77-7a 7c 86-87 a0 a2"
	  " c0-d4 d6-e4 e8-ed f0-f7" },
	/* Cortex-A57 */
	{ 0x41d07, ALL, NULL,
	  "0-5 8-b 10-1e 40-43 46-48 4c-4d 50-53 56-58 60-6a 6c-6e 70-7a 7c-7e 81-84 86-88 "
	  "8a-91" },
	/* Cortex-A72 */
	{ 0x41d08, ALL, NULL,
	  "0-5 8-b 10-1e 40-43 46-48 4c-4d 50-53 56-58 60-6a 6c-6e 70-7a 7c-7e 81-84 86-88 "
	  "8a-91" },
	/* Cortex-A73 */
	{ 0x41d09, ALL, cortex_a73,
	  "0-5 8-e 10-19 1b-1e 40-41 50-51 56-58 62-67 6a 6c 6e 70-75 77 7a 7c-7e 8a c0-c4 d3 "
	  "d8-da dc de-ec" },
	/* Cortex-A75 */
	{ 0x41d0a, ALL, cortex_a75,
	  "0-5 8-e 10-19 1b-21 23-26 29-2b 2d 2f-30 34-38 40-41 46-48 50-51 56-58 60-61 66-67 "
	  "6a 6c-75 77 7a 7c-7e 81 8a a0 a2 c0-c4 d3 d8-da dc de-ec" },
	/* Cortex-A76 */
	{ 0x41d0b, ALL, NULL,
	  "0-5 8-b 10-1e 20-26 29-2b 2d 2f 31 34-37 40-48 4c-53 56-58 5c-61 66-6a 6c-7a 7c-7e "
	  "81-84 86-88 8a-91 a0" },
	/* Neoverse N1 */
	{ 0x41d0c, ALL, NULL,
	  "0-5 8-b 10-1e 20-26 29-2b 2d 2f 31 34-37 40-48 4c-53 56-58 5c-61 66-6a 6c-71 73-7a "
	  "7c-7e 81-84 86-88 8a-91 a0 4000-4003" },
	/* Cortex-A77 */
	{ 0x41d0d, ALL, NULL,
	  "0-5 8-b 10-1e 20-26 29-2b 2d 2f 31 34-37 40-48 4c-53 56-58 5c-61 66-6a 6c-7a 7c-7e "
	  "81-84 86-88 8a-91 a0" },
	/* Cortex-A76AE */
	{ 0x41d0e, ALL, NULL,
	  "0-5 8-b 10-1e 20-26 29-2b 2d 2f 31 34-37 40-48 4c-53 56-58 5c-61 66-6a 6c-7a 7c-7e "
	  "81-84 86-88 8a-91 a0" },
	/* Neoverse V1 */
	{ 0x41d40, ALL, NULL,
	  "0-5 8-b 10-1e 20-26 29-2b 2d 2f 31 34-37 39-48 4c-53 56-58 5c-61 66-6a 6c-71 73-7a "
	  "7c-7e 81-84 86-88 8a-91 a0 4000-4006 4009 400b 8005-8006 8074-8077 80bc-80bd "
	  "80c0-80c1" },
	/* Cortex-A78 */
	{ 0x41d41, ALL, NULL,
	  "0-5 8-b 10-1e 20-26 29-2b 2d 2f 31 34-37 39-48 4c-53 56-58 5c-61 66-6a 6c-71 73-7a "
	  "7c-7e 81-84 86-88 8a-91 a0 4004-4006 4009 400b" },
	/* Cortex-A65AE */
	{ 0x41d43, ALL, cortex_a65,
	  "0-e 10-1e 20-26 29-2b 2d 2f 34-38 40-45 50-53 60-61 66-6a 70-75 77-7a 7c 86-87 a0 a2"
	  " c0-d4 d6-e4 e8-ed f0-f7" },
	/* Cortex-X1 */
	{ 0x41d44, ALL, NULL,
	  "0-5 8-b 10-1e 20-26 29-2b 2d 2f 31 34-37 39-48 4c-53 56-58 5c-61 66-6a 6c-71 73-7a "
	  "7c-7e 81-84 86-88 8a-91 a0 4000-4006 4009 400b" },
	/* Cortex-A510 */
	{ 0x41d46, ALL, cortex_a510,
	  "1-e 10-1e 20-26 2b 2d 2f 34-45 50-53 60-61 66-67 70-7a 86-87 a0 a2 c1-c5 c7-d1 d4-d6"
	  " e1-ee 4005-4006 4009 400b-4013 4018-401b 4020-4022 4024-4026 8002 8006 8014 8018 "
	  "801c 80e3 80e7 80eb 80ef" },
	/* Cortex-A710 */
	{ 0x41d47, ALL, NULL,
	  "0-5 8-b 10-1e 20-26 29-2b 2d 2f 31 34-37 39-48 4c-53 56-58 5c-61 66-6a 6c-71 73-7a "
	  "7c-7e 81-84 86-88 8a-91 a0 4004-4006 4009 400b-400c 4010-4013 4018-401b 4020-4022 "
	  "4024-4026 8005-8006 8014 8018 801c 8074-8077 8079 80bc-80bd 80c0-80c1 80e3 80e7 80eb"
	  " 80ef" },
	/* Cortex-X2 */
	{ 0x41d48, ALL, NULL,
	  "0-5 8-b 10-1e 20-26 29-2b 2d 2f 31 34-37 39-48 4c-53 56-58 5c-61 66-6a 6c-71 73-7a "
	  "7c-7e 81-84 86-88 8a-91 a0 4004-4006 4009 400b-400c 4010-4013 4018-401b 4020-4022 "
	  "4024-4026 8005-8006 8014 8018 801c 8074-8077 8079 80bc-80bd 80c0-80c1 80e3 80e7 80eb"
	  " 80ef" },
	/* Neoverse N2 */
	{ 0x41d49, ALL, NULL,
	  "0-5 8-b 10-1e 20-26 29-2b 2d 2f 31 34-37 39-48 4c-53 56-58 5c-61 66-6a 6c-71 73-7a "
	  "7c-7e 81-84 86-88 8a-91 a0 4000-4006 4009 400b-400c 4010-4013 4018-401b 4020-4022 "
	  "4024-4026 8005-8006 8014 8018 801c 8074-8077 8079 80bc-80bd 80c0-80c1 80e3 80e7 80eb"
	  " 80ef" },
	/* Neoverse E1 */
	{ 0x41d4a, ALL, cortex_a65,
	  "0-e 10-1e 20-26 29-2b 2d 2f 34-38 40-45 50-53 60-61 66-6a 70-75 77-7a 7c 86-87 a0 a2"
	  " c0-d4 d6-e4 e8-ed f0-f7" },
	/* Cortex-A78C */
	{ 0x41d4b, ALL, NULL,
	  "0-5 8-b 10-1e 20-26 29-2b 2d 2f 31 34-37 39-48 4c-53 56-58 5c-61 66-6a 6c-71 73-7a "
	  "7c-7e 81-84 86-88 8a-91 a0 4004-4006 4009 400b" },
	/* Cortex-X1C */
	{ 0x41d4c, ALL, NULL,
	  "0-5 8-b 10-1e 20-26 29-2b 2d 2f 31 34-37 39-48 4c-53 56-58 5c-61 66-6a 6c-71 73-7a "
	  "7c-7e 81-84 86-88 8a-91 a0 4004-4006 4009 400b" },
	/* Cortex-A715 */
	{ 0x41d4d, ALL, NULL,
	  "0-5 8-e 10-19 1b-1e 20-26 29-2b 2d 2f 31 34-37 39-41 44-45 48 50-53 56-58 60-61 "
	  "66-67 6e-71 73-77 7c-7e 81-84 86-88 8a-91 a0 4000-4006 4009 400b-4013 4018-401b "
	  "4020-4022 4024-4026 8005-8006 8014 8018 801c 8074-8077 8079 80bc-80bd 80c0-80c1 80e3"
	  " 80e7 80eb 80ef 8108 810c 811d 8128-8129 8136-8137 8162" },
	/* Cortex-X3 */
	{ 0x41d4e, ALL, NULL,
	  "0-5 8-b 10-1e 20-26 29-2b 2d 2f 31 34-37 39-48 4c-53 56-58 5c-61 66-6a 6c-71 73-7a "
	  "7c-7e 81-84 86-88 8a-91 a0 4000-4006 4009 400b-400c 4010-4013 4018-401b 4020-4022 "
	  "4024-4026 8005-8006 8014 8018 801c 8074-8077 8079 80bc-80bd 80c0-80c1 80e3 80e7 80eb"
	  " 80ef" },
	/* Neoverse V2 */
	{ 0x41d4f, ALL, NULL,
	  "0-5 8-b 10-1e 20-26 29-2b 2d 2f 31 34-37 39-48 4c-53 56-58 5c-61 66-6a 6c-71 73-7a "
	  "7c-7e 81-84 86-88 8a-91 a0 4000-4006 4009 400b-400c 4010-4013 4018-401b 4020-4022 "
	  "4024-4026 8005-8006 8014 8018 801c 8074-8077 8079 80bc-80bd 80c0-80c1 80e3 80e7 80eb"
	  " 80ef" },
	/* Cortex-A520 */
	{ 0x41d80, ALL, cortex_a520,
	  "0-e 10-1e 20-26 2b 2d 2f 34-45 50-53 60-61 66-67 6e-7a 86-87 a0 a2 c3-c5 c7-c8 d0-d1"
	  " d4-d7 da-df e5-e6 ed-ee f0 4005-4006 4009 400b-4013 4018-401b 4020-4022 4024-4026 "
	  "8002 8006 8014 8018 801c 80e3 80e7 80eb 80ef 810c 8110-8111 8114-8117 811c-811d "
	  "8120-8121 8124-8125 8128-8129 8134-813c 8154-8156 8158-8159 815b-815c 8160-8162 "
	  "8164-8165 8167-8168 816b-816c 818d 81bc-81bd 82fa" },
	/* Cortex-A720 */
	{ 0x41d81, ALL, cortex_a720,
	  "0-5 8-e 10-19 1b-1e 20-26 29-2b 2d 2f 31 34-37 39-41 44-45 48 50-53 56-58 60-61 "
	  "66-67 6e-71 73-77 7c-7e 81-84 86-88 8a-91 a0 4000-4006 4009 400b-4013 4018-401b "
	  "4020-4022 4024-4026 8005-8006 8014 8018 801c 8074-8077 8079 80bc-80bd 80c0-80c1 80e3"
	  " 80e7 80eb 80ef 8108 810c 8110-8117 811c-811d 8120-8121 8124 8128-812f 8134-813b "
	  "8140 8148 8158-8159 815b-815c 8160 8162 8164-8165 8167-8168 816a-816b 816d 8171-8173"
	  " 8284-8285 828c-828d" },
	/* Cortex-X4 */
	{ 0x41d82, ALL, cortex_x4,
	  "0-5 8-b d-e 10-1e 20-26 29-2b 2d 2f 31 34-37 39-41 44-48 4c-53 56-58 5c-61 66-6a "
	  "6c-7a 7c-7e 81-84 86-88 8a-91 a0 4000-4006 4009 400b-4013 4018-401b 4020-4022 "
	  "4024-4026 8004-8006 8014 8018 801c 8040 8074-8077 8079 8087 80bc-80bd 80c0-80c1 80e3"
	  " 80e7 80eb 80ef 810c 8110-811d 8120-8121 8124 8128-8148 814a 814c 814e 8150-8155 "
	  "8158-8159 815b-815c 8160-8162 8164-8165 8167-8168 816a-816b 816d 81c0 81d0 81e0 8200"
	  " 8208 8240 8250 8260" },
	/* Neoverse V3AE */
	{ 0x41d83, ALL, cortex_x4,
	  "0-5 8-e 10-1e 21-26 2d 2f 31 34-37 39-48 4c-53 56-58 5c-61 66-6a 6c-7a 7c-7f 81-84 "
	  "86-88 8a-91 4000-4006 4009 4020-4022 4024-4026 8004-8006 8014 8018 801c 8040 "
	  "8074-8077 8079 8087 80bc-80bd 80c0-80c1 80e3 80e7 80eb 80ef 8108 810c 8110-811d "
	  "8120-8121 8124 8128-8148 814a 814c 814e 8154-8155 8158-8159 815b-815c 8160-8162 "
	  "8164-8168 816a-816d 81c0 81d0 81e0 8200 8208 8240 8250 8260" },
	/* Neoverse V3 */
	{ 0x41d84, ALL, cortex_x4,
	  "0-5 8-e 10-1e 21-26 2d 2f 31 34-37 39-48 4c-53 56-58 5c-61 66-6a 6c-7a 7c-7f 81-84 "
	  "86-88 8a-91 4000-4006 4009 4020-4022 4024-4026 8004-8006 8014 8018 801c 8040 "
	  "8074-8077 8079 8087 80bc-80bd 80c0-80c1 80e3 80e7 80eb 80ef 8108 810c 8110-811d "
	  "8120-8121 8124 8128-8148 814a 814c 814e 8154-8155 8158-8159 815b-815c 8160-8162 "
	  "8164-8168 816a-816d 81c0 81d0 81e0 8200 8208 8240 8250 8260" },
	/* Neoverse N3 */
	{ 0x41d8e, ALL, cortex_a520,
	  "0-5 8-e 10-19 1b-1e 20-2b 2d 2f 31-37 39-41 44-45 48 50-53 56-58 60-61 66-67 6e-71 "
	  "73-77 7c-7e 81-84 86-88 8a-91 a0 4000-4006 4009-4013 4018-401b 4020-4022 4024-4026 "
	  "8005-8006 8014 8018 801c 8074-8077 8079 80bc-80bd 80c0-80c1 80e3 80e7 80eb 80ef 8108"
	  " 810c 8110-8117 811c-811d 8120-8121 8124 8128-812f 8134-813b 8140 8148-8149 8152 "
	  "8154 8158-8159 815b-815c 8160 8162 8164-8165 8167-8168 816a-816b 816d 8171-8173 81bc"
	  " 8285 828d 829a" },
	{ 0, 0, NULL, NULL },
};

const struct gator_core_events gator_family_events[] = {
	[GATOR_PMU_ARM11] = { GATOR_CPUID_UNKNOWN, 0, gator_arm11_names, "0-2 5 ff" },
	[GATOR_PMU_ARMV7] = { GATOR_CPUID_UNKNOWN, ALL, NULL, "0-1d" },
	[GATOR_PMU_ARMV8] = { GATOR_CPUID_UNKNOWN, ALL, NULL, "0-3f" },
	[GATOR_PMU_GENERIC] = { GATOR_CPUID_UNKNOWN, 0, gator_generic_names, "0-9" },
};
