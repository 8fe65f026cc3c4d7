# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# The ssh tests copy the static agent for this kind of machine to a root that has no libraries.

TEST_NEEDS += $(patsubst aarch64,build/arm64/gatord,$(patsubst x86_64,build/amd64/gatord,\
	$(filter aarch64 x86_64,$(shell uname -m))))
