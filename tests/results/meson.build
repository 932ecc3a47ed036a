shared_module('fault', 'fault.c', override_options: ['b_sanitize=none'])
