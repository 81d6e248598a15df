// Device memory: a byte, and the bytes that each contiguous run wastes.
double memory_byte = 0.03608;
double load_run = 22.98;
double split_line = 8.257;
double split_load = 18.5;
double split_store = 48.71;
// What adds to that: each leg and table entry of a first stage, and each 64 KiB under way.
double load_leg = 0.002456;
double load_table = 0.004445;
double disorder = 0.04599;
double part_sector = 0.02754;
// The cache: a byte, a line, and the share of it that holds data or tables for later.
double cache_byte = 0.01298;
double stored_byte = 0.005255;
double prefetch_byte = 0.02329;
double one_stage_byte = 0.006751;
double load_line = 0.1544;
double store_line = 1.35;
double cache_room = 0.8516;
double table_room = 0.4393;
double tiles_in_flight = 0.7357;
double fused_miss = 0.03026;
// Instructions, for a set of threads in lockstep.
double arithmetic = 0.08829;
double double_arithmetic = 0.134;
double access = 0.06059;
double indexing = 0.3378;
double idle_threads = 0.06319;
double long_code = 0.02217;
// The registers that a thread needs, and the cost of each that it lacks.
double data_register = 1.018;
double table_register = 0.5468;
double held_round = 0.1589;
double copy_round = 2.789;
double spare_registers = 26.92;
double double_spare = 2.017;
double filter_spare = 7.106;
double spill = 0.03011;
// Local memory, and what it leaves of the first-level cache.
double local_byte = 0.002764;
double conflict_byte = 0.007501;
double crowded_transfer = 0.6501;
double crowded_local = 0.4014;
double crowded_spill = 1.374;
// The life of a group that runs alone.
double latency = 1373;
double more_trips = 662.2;
double own_memory = 0.2727;
double table_wait = 9.676;
double serial = 8.064;
double own_compute = 0.7048;
// What no overlap hides: a share of the other resources' time, and a fused tile's hand-over.
double transfer_drag = 0.1196;
double compute_drag = 0.0257;
double fused_tile = 96.62;
// The launch.
double tail = 0.3065;
double launch = 2210;
