<?xml version="1.0" encoding="UTF-8"?>
<captured version="1" protocol="680" type="Gator" backtrace_processing="gator" created="1798896841">
  <target name="linux,dummy-virt" sample_rate="1000" cores="1" cpuid="0x41d03" supports_live="yes"/>
  <counters>
    <counter key="0x33" type="ARMv8_Cortex_A53_ccnt" event="0x11"/>
    <counter key="0x35" type="ARMv8_Cortex_A53_cnt0" event="0x8"/>
    <counter key="0x3" type="gator_samples_taken"/>
    <counter key="0x5" type="gator_lost_samples"/>
    <counter key="0x7" type="gator_missed_samples"/>
    <counter key="0x9" type="gator_lost_events"/>
    <counter key="0xb" type="gator_unmapped_samples"/>
  </counters>
</captured>
