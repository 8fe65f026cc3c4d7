<?xml version="1.0" encoding="UTF-8"?>
<events>
  <counter_set name="ARMv8_Cortex_A53_cnt" count="6"/>
  <category name="Cortex-A53" counter_set="ARMv8_Cortex_A53_cnt" per_cpu="yes" supports_event_based_sampling="yes">
    <event counter="ARMv8_Cortex_A53_ccnt" event="0x11" title="Clock" name="Cycles" mnemonic="CPU_CYCLES" display="hertz" per_cpu="yes" description="Ticks of the core's clock while it runs" supports_event_based_sampling="yes"/>
    <event event="0x0" title="Core" name="SW_INCR" mnemonic="SW_INCR" description="Steps that software makes through the increment register"/>
    <event event="0x8" title="Instructions" name="INST_RETIRED" mnemonic="INST_RETIRED" description="Completed instructions"/>
    <event event="0x11" title="Clock" name="CPU_CYCLES" mnemonic="CPU_CYCLES" description="Ticks of the core's clock while it runs"/>
    <event event="0x60" title="Bus" name="BUS_ACCESS_RD" mnemonic="BUS_ACCESS_RD" description="Bus access (reads)"/>
    <event event="0x61" title="Bus" name="BUS_ACCESS_WR" mnemonic="BUS_ACCESS_WR" description="Bus access (writes)"/>
    <event event="0x7a" title="Branches" name="BR_INDIRECT_SPEC" mnemonic="BR_INDIRECT_SPEC" description="Branch indirect (speculation included)"/>
    <event event="0x86" title="Exceptions" name="EXC_IRQ" mnemonic="EXC_IRQ" description="Exception IRQ"/>
    <event event="0x87" title="Exceptions" name="EXC_FIQ" mnemonic="EXC_FIQ" description="Exception FIQ"/>
    <event event="0xc0" title="Memory accesses" name="EXT_MEM_REQ" mnemonic="EXT_MEM_REQ" description="External memory request"/>
    <event event="0xc1" title="Cache" name="EXT_MEM_REQ_UNCACHED" mnemonic="EXT_MEM_REQ_UNCACHED" description="External memory request uncached"/>
    <event event="0xc2" title="L1 data cache" name="L1D_CACHE_REFILL_PREFETCH" mnemonic="L1D_CACHE_REFILL_PREFETCH" description="Level 1 data cache refill prefetch"/>
    <event event="0xc3" title="L1 instruction cache" name="L1I_CACHE_THROTTLE" mnemonic="L1I_CACHE_THROTTLE" description="Level 1 instruction cache throttle"/>
    <event event="0xc4" title="Core" name="READ_ALLOCATE_MODE_ENTRY" mnemonic="READ_ALLOCATE_MODE_ENTRY" description="Read allocate mode entry"/>
    <event event="0xc5" title="Core" name="READ_ALLOCATE_MODE" mnemonic="READ_ALLOCATE_MODE" description="Read allocate mode"/>
    <event event="0xc6" title="Errors" name="PREDECODE_ERROR" mnemonic="PREDECODE_ERROR" description="Predecode error"/>
    <event event="0xc7" title="Stalls" name="STALL_BACKEND_ST_STB" mnemonic="STALL_BACKEND_ST_STB" description="Stall backend store store buffer"/>
    <event event="0xc8" title="Core" name="SNOOP_FROM_OTHER_CPU" mnemonic="SNOOP_FROM_OTHER_CPU" description="Snoop from other CPU"/>
    <event event="0xc9" title="Branches" name="BR_COND_PRED" mnemonic="BR_COND_PRED" description="Branch conditional predicted"/>
    <event event="0xca" title="Branches" name="BR_INDIRECT_MIS_PRED" mnemonic="BR_INDIRECT_MIS_PRED" description="Branch indirect wrongly predicted"/>
    <event event="0xcb" title="Branches" name="BR_INDIRECT_ADDR_MIS_PRED" mnemonic="BR_INDIRECT_ADDR_MIS_PRED" description="Branch indirect address wrongly predicted"/>
    <event event="0xcc" title="Branches" name="BR_COND_MIS_PRED" mnemonic="BR_COND_MIS_PRED" description="Branch conditional wrongly predicted"/>
    <event event="0xd0" title="L1 instruction cache" name="L1I_CACHE_ERROR" mnemonic="L1I_CACHE_ERROR" description="Level 1 instruction cache error"/>
    <event event="0xd1" title="L1 data cache" name="L1D_CACHE_ERROR" mnemonic="L1D_CACHE_ERROR" description="Level 1 data cache error"/>
    <event event="0xd2" title="TLB" name="TLB_ERROR" mnemonic="TLB_ERROR" description="TLB error"/>
    <event event="0xe0" title="Stalls" name="STALL_FRONTEND_OTHER" mnemonic="STALL_FRONTEND_OTHER" description="Stall frontend other"/>
    <event event="0xe1" title="Stalls" name="STALL_FRONTEND_CACHE" mnemonic="STALL_FRONTEND_CACHE" description="Stall frontend cache"/>
    <event event="0xe2" title="Stalls" name="STALL_FRONTEND_TLB" mnemonic="STALL_FRONTEND_TLB" description="Stall frontend TLB"/>
    <event event="0xe3" title="Stalls" name="STALL_FRONTEND_PDERR" mnemonic="STALL_FRONTEND_PDERR" description="Stall frontend predecode error"/>
    <event event="0xe4" title="Stalls" name="STALL_BACKEND_ILOCK_OTHER" mnemonic="STALL_BACKEND_ILOCK_OTHER" description="Stall backend interlock other"/>
    <event event="0xe5" title="Stalls" name="STALL_BACKEND_ILOCK_AGU" mnemonic="STALL_BACKEND_ILOCK_AGU" description="Stall backend interlock for an address"/>
    <event event="0xe6" title="Stalls" name="STALL_BACKEND_ILOCK_FPU" mnemonic="STALL_BACKEND_ILOCK_FPU" description="Stall backend interlock FPU"/>
    <event event="0xe7" title="Stalls" name="STALL_BACKEND_LD_MISS" mnemonic="STALL_BACKEND_LD_MISS" description="Stall backend load miss"/>
    <event event="0xe8" title="Stalls" name="STALL_BACKEND_ST" mnemonic="STALL_BACKEND_ST" description="Stall backend store"/>
  </category>
  <counter_set name="Linux_tracepoint_cnt" count="4"/>
  <category name="Tracepoints" counter_set="Linux_tracepoint_cnt" per_cpu="yes" supports_event_based_sampling="yes"/>
  <category name="Linux">
    <event counter="ARMv8_Cortex_A53_freq" title="CPU frequency" name="Frequency" class="absolute" display="maximum" units="Hz" per_cpu="yes" description="The core's clock rate; 0 while it is offline"/>
    <event counter="ARMv8_Cortex_A53_irq" title="Interrupts" name="Hardware" per_cpu="yes" description="Interrupts that the core took"/>
    <event counter="ARMv8_Cortex_A53_softirq" title="Interrupts" name="Soft" per_cpu="yes" description="Runs of the kernel's deferred interrupt work"/>
    <event counter="ARMv8_Cortex_A53_switch" title="Scheduler" name="Switches" per_cpu="yes" description="Changes of the running thread"/>
    <event counter="ARMv8_Cortex_A53_user" title="CPU activity" name="User" class="activity" display="average" multiplier="0.0001" per_cpu="yes" derived="yes" rendering_type="bar" average_selection="yes" average_cores="yes" percentage="yes" description="Share of time in applications"/>
    <event counter="ARMv8_Cortex_A53_system" title="CPU activity" name="System" class="activity" display="average" multiplier="0.0001" per_cpu="yes" derived="yes" rendering_type="bar" average_selection="yes" average_cores="yes" percentage="yes" description="Share of time in the kernel"/>
    <event counter="Linux_cpu_wait_contention" title="CPU waiting" name="Runnable" class="activity" display="average" multiplier="0.0001" derived="yes" rendering_type="bar" average_selection="yes" average_cores="yes" percentage="yes" description="Share of time in which a thread waited for a CPU"/>
    <event counter="Linux_cpu_wait_io" title="CPU waiting" name="I/O" class="activity" display="average" multiplier="0.0001" derived="yes" rendering_type="bar" average_selection="yes" average_cores="yes" percentage="yes" description="Share of time in which a thread waited for I/O"/>
    <event counter="Linux_page_faults" title="Page faults" name="All" per_cpu="yes" description="Accesses for which the kernel had to map a page" supports_event_based_sampling="yes"/>
    <event counter="Linux_page_faults_major" title="Page faults" name="Major" per_cpu="yes" description="Page faults that waited for storage" supports_event_based_sampling="yes"/>
    <event counter="Linux_migrations" title="Scheduler" name="Migrations" per_cpu="yes" description="Moves of a thread to another CPU" supports_event_based_sampling="yes"/>
    <event counter="Linux_power_cpu_idle" title="Idle" name="State" class="absolute" display="maximum" per_cpu="yes" description="0 while the CPU runs, else the number of its idle state plus 1"/>
    <event counter="CoreSight_trace_id" title="CoreSight" name="Trace ID" class="absolute" display="maximum" per_cpu="yes" description="The ID under which the CPU's trace unit writes"/>
    <event counter="Linux_block_rq_rd" title="Disk" name="Read" units="B" description="Bytes read from block devices"/>
    <event counter="Linux_block_rq_wr" title="Disk" name="Written" units="B" description="Bytes written to block devices"/>
    <event counter="Linux_net_rx" title="Network" name="Received" units="B" description="Bytes received on all interfaces, loopback included"/>
    <event counter="Linux_net_tx" title="Network" name="Sent" units="B" description="Bytes sent on all interfaces, loopback included"/>
    <event counter="Linux_meminfo_memused" title="Memory" name="Used" class="absolute" display="maximum" units="B" proc="yes" description="All memory that is not free; for a process, its resident size"/>
    <event counter="Linux_meminfo_memused2" title="Memory" name="Used (system)" class="absolute" display="maximum" units="B" description="All memory that is not free"/>
    <event counter="Linux_meminfo_memfree" title="Memory" name="Free" class="absolute" display="maximum" units="B" description="Memory that nothing uses"/>
    <event counter="Linux_meminfo_bufferram" title="Memory" name="Buffers" class="absolute" display="maximum" units="B" description="Memory that caches block devices"/>
    <event counter="Linux_meminfo_cached" title="Memory" name="Cached" class="absolute" display="maximum" units="B" description="Memory that caches files"/>
    <event counter="Linux_meminfo_slab" title="Memory" name="Slab" class="absolute" display="maximum" units="B" description="Memory that holds the kernel's own objects"/>
    <event counter="gator_multiplexed" title="Profiler" name="Multiplexed" class="absolute" display="maximum" description="The key of a counter whose counts are estimates"/>
    <event counter="gator_samples_taken" title="Profiler" name="Samples due" per_cpu="yes" description="Samples kept, lost and missed"/>
    <event counter="gator_lost_samples" title="Profiler" name="Lost samples" per_cpu="yes" description="Samples dropped for want of room"/>
    <event counter="gator_missed_samples" title="Profiler" name="Missed samples" per_cpu="yes" description="Periods that passed without a sample"/>
    <event counter="gator_lost_events" title="Profiler" name="Lost events" per_cpu="yes" description="Switches, names and annotations dropped"/>
    <event counter="gator_unmapped_samples" title="Profiler" name="Unmapped samples" per_cpu="yes" description="Samples whose address lay in no known mapping"/>
  </category>
</events>
