<?xml version="1.0" encoding="UTF-8"?>
<session version="1" buffer_mode="streaming" sample_rate="normal" call_stack_unwinding="yes" duration="0" live_rate="100" stop_gator="yes" capture_command="'sh' '/mnt/work'"/>
