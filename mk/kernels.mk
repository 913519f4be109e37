# A kernel file is embedded twice: as OpenCL source with its includes expanded, and as a fatbin.

# The fatbin has machine code for each of these that the nvcc at hand knows, and PTX for the first.
# They cover GeForce 10 (61), 16 and 20 (75), 30 and 40 (86), 50 (120), and the H100 (90).
CUDA_ARCHS ?= 61 75 86 90 120

comma := ,
KNOWN_ARCHS := $(if $(NVCC),$(subst compute_,,$(shell $(NVCC) --list-gpu-arch)))
BUILT_ARCHS := $(filter $(KNOWN_ARCHS),$(CUDA_ARCHS))
PTX_ARCH := $(firstword $(BUILT_ARCHS))
NVCC_FLAGS := -x cu -fatbin -O3 -fmad=false $(if $(ASSERTS),-lineinfo) -I. -Wno-deprecated-gpu-targets \
              $(if $(WERROR),-Werror all-warnings) -Xfatbin -compress-all \
              -arch compute_$(PTX_ARCH) -code compute_$(PTX_ARCH) $(BUILT_ARCHS:%=-code sm_%)

# The driver checks each card against what was built.
$(BUILD)/obj/gpu/drivers/cuda.o tidy/gpu/drivers/cuda.c: C_DIALECT += \
    -DCUDA_PTX_ARCH=$(PTX_ARCH) -DCUDA_MACHINE_ARCHS='$(BUILT_ARCHS:%=%$(comma))'

$(BUILD)/obj/%.opencl: %.cl | $(FIRST)
	@mkdir -p $(@D)
	$(CC) -E -P -x c -undef -nostdinc -D__OPENCL_VERSION__=120 -I. -MMD -MP -MF $@.d -MT $@ -o $@ $<

$(BUILD)/obj/%.fatbin: %.cl $(BUILD)/obj/%.opencl
	$(if $(NVCC),$(NVCC) $(NVCC_FLAGS) -o $@ $<,: > $@)

$(BUILD)/obj/%.code.o: gpu/embed.c $(BUILD)/obj/%.opencl $(BUILD)/obj/%.fatbin
	$(COMPILE) -DCODE_NAME=$(notdir $*)_code -DOPENCL_FILE='"$(word 2,$^)"' \
	    -DCUDA_FILE='"$(word 3,$^)"' -DUSES_DOUBLES=$$(grep -cwm1 double $(word 2,$^)) -c -o $@ $<

# make test-kernels: the kernels under Oclgrind.
PACKAGES += $(if $(filter test-kernels,$(MAKECMDGOALS)),oclgrind)

.PHONY: test-kernels
test-kernels: $(BUILD)/tests/kernels/test_oclgrind | $(FIRST)
	tests/run $<
