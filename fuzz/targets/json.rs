#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| firstink_fuzz::json(input));
