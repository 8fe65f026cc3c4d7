<?xml version="1.0" encoding="UTF-8"?>
<counters>
  <counter name="Linux_meminfo_memfree"/>
  <counter name="Linux_meminfo_memused"/>
  <counter name="Linux_meminfo_bufferram"/>
  <counter name="Linux_meminfo_cached"/>
  <counter name="Linux_meminfo_slab"/>
  <counter name="Linux_net_rx"/>
  <counter name="Linux_net_tx"/>
  <counter name="Linux_block_rq_rd"/>
  <counter name="Linux_block_rq_wr"/>
  <counter name="Linux_cpu_wait_contention"/>
  <counter name="Linux_cpu_wait_io"/>
  <counter name="Linux_power_cpu_idle"/>
  <counter name="Linux_page_faults"/>
  <counter name="Linux_page_faults_major"/>
  <counter name="Linux_migrations"/>
  <counter name="Linux_tracepoint_cnt0"/>
  <counter name="Linux_tracepoint_cnt1"/>
  <counter name="Linux_tracepoint_cnt2"/>
  <counter name="Linux_tracepoint_cnt3"/>
  <counter name="ARMv8_Cortex_A53_ccnt"/>
  <counter name="ARMv8_Cortex_A53_cnt0"/>
  <counter name="ARMv8_Cortex_A53_cnt1"/>
  <counter name="ARMv8_Cortex_A53_cnt2"/>
  <counter name="ARMv8_Cortex_A53_cnt3"/>
  <counter name="ARMv8_Cortex_A53_cnt4"/>
  <counter name="ARMv8_Cortex_A53_cnt5"/>
  <counter name="ARMv8_Cortex_A53_irq"/>
  <counter name="ARMv8_Cortex_A53_softirq"/>
  <counter name="ARMv8_Cortex_A53_switch"/>
  <counter name="ARMv8_Cortex_A53_user"/>
  <counter name="ARMv8_Cortex_A53_system"/>
  <absent name="ARMv8_Cortex_A53_freq" reason="no cpufreq driver runs for these CPUs"/>
  <counter name="Linux_meminfo_memused2"/>
  <absent name="Linux_cpuidle_state0" reason="no cpuidle driver runs"/>
  <absent name="CoreSight_trace_id" reason="the kernel has no cs_etm PMU, and no trace unit is described to gator.ko"/>
  <counter name="gator_samples_taken"/>
  <counter name="gator_lost_samples"/>
  <counter name="gator_missed_samples"/>
  <counter name="gator_lost_events"/>
  <counter name="gator_unmapped_samples"/>
  <setup_warnings/>
  <cluster id="0" name="ARMv8_Cortex_A53" core="Cortex-A53" cpuid="0x41d03" family="armv8" events="0x20101" events_4000="0x0"/>
  <cpu id="0" cluster="0"/>
</counters>
