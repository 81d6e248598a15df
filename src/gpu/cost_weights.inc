// Device memory: a byte, and the bytes that each contiguous run wastes.
double memory_byte = 0.0415;
double load_run = 27;
double store_run = 2;
double split_line = 10;
double split_load = 14;
double split_store = 27;
// The cache: a byte, a line, and the share of it that holds data or tables for later.
double cache_byte = 0.01;
double stored_byte = 0.0153;
double prefetch_byte = 0.025;
double load_line = 0.25;
double store_line = 1.23;
double cache_room = 0.55;
double table_room = 0.62;
double fused_miss = 0.11;
// Instructions, for a set of threads in lockstep.
double arithmetic = 0.104;
double double_arithmetic = 0.146;
double access = 0.19;
double indexing = 0.31;
double idle_threads = 0.58;
double long_code = 0.0177;
// The registers that a thread needs, and the cost of each that it lacks.
double data_register = 1.126;
double held_round = 0.143;
double spare_registers = 18;
double double_spare = 1.8;
double round_trip_spare = 8;
double fused_spare = 7;
double spill = 0.2;
// Local memory, and what it leaves of the first-level cache.
double local_byte = 0.004;
double unpadded = 0.31;
double crowded_transfer = 0.66;
double crowded_local = 0.43;
double crowded_memory = 0.15;
// The life of a group that runs alone.
double latency = 1200;
double more_trips = 1000;
double own_memory = 0.05;
double prefetched = 0.1;
double fused_latency = 1400;
double stage_latency = 30;
double serial = 9;
double own_compute = 0.57;
// The launch.
double tail = 0.32;
double launch = 3000;
