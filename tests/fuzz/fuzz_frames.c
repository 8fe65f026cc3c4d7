// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A data file of protocol 680 frames, through the frame reader into the model. */
#include "tests/fuzz/host_side.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	fuzz_read_capture(NULL, data, size);
	return 0;
}

void fuzz_make_seeds(void)
{
	for (uint64_t seed = 1; seed <= 3; seed++) {
		struct fuzz_pipeline pipeline;

		fuzz_pipeline_init(&pipeline);
		fuzz_push_capture(pipeline.sink, seed);
		fuzz_seed(pipeline.frames);
		fuzz_pipeline_uninit(&pipeline);
	}
}
