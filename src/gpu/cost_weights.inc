// Device memory: a byte, and the bytes that each contiguous run wastes.
double memory_byte = 0.0415;
double load_run = 23.66;
double store_run = 0.1681;
double split_line = 9.396;
double split_load = 13.65;
double split_store = 49.52;
// What stores that fill only part of a sector or of a line add to that.
double part_sector = 0.3263;
double part_line = 0.0003193;
// The cache: a byte, a line, and the share of it that holds data or tables for later.
double cache_byte = 0.01252;
double stored_byte = 0.01616;
double prefetch_byte = 0.02243;
double load_line = 0.3284;
double store_line = 1.022;
double cache_room = 0.5994;
double table_room = 0.1366;
double fused_miss = 0.1401;
// Instructions, for a set of threads in lockstep.
double arithmetic = 0.1033;
double double_arithmetic = 0.1468;
double access = 0.1886;
double indexing = 0.3306;
double idle_threads = 0.02146;
double long_code = 0.02062;
// The registers that a thread needs, and the cost of each that it lacks.
double data_register = 0.9691;
double held_round = 0.05863;
double copy_round = 2.577;
double spare_registers = 21.36;
double double_spare = 0.921;
double round_trip_spare = 6.911;
double fused_spare = 6.853;
double spill = 0.1132;
// Local memory, and what it leaves of the first-level cache.
double local_byte = 0.003887;
double unpadded = 0.1744;
double crowded_transfer = 0.6926;
double crowded_local = 0.4443;
double crowded_memory = 0.07862;
// The life of a group that runs alone.
double latency = 1057;
double more_trips = 745;
double own_memory = 0.2317;
double prefetched = 0.002632;
double fused_latency = 263;
double stage_latency = 0.9965;
double serial = 9.395;
double own_compute = 0.5415;
// The launch.
double tail = 0.2878;
double launch = 3207;
