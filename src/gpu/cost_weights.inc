// Device memory: a byte, and the bytes that each contiguous run wastes.
double memory_byte = 0.0415;
double load_run = 20.24;
double store_run = 0.1681;
double split_line = 11.88;
double split_load = 14.32;
double split_store = 43.05;
// What stores that fill only part of a sector or of a line add to that.
double part_sector = 0.3156;
double part_line = 0.0003193;
// The cache: a byte, a line, and the share of it that holds data or tables for later.
double cache_byte = 0.01292;
double stored_byte = 0.01545;
double prefetch_byte = 0.02243;
double one_stage_byte = 0.01866;
double load_line = 0.3886;
double store_line = 0.9217;
double cache_room = 0.5837;
double table_room = 0.2808;
double fused_miss = 0.1308;
// Instructions, for a set of threads in lockstep.
double arithmetic = 0.1045;
double double_arithmetic = 0.1529;
double access = 0.1886;
double indexing = 0.3197;
double idle_threads = 0.01866;
double long_code = 0.02011;
// The registers that a thread needs, and the cost of each that it lacks.
double data_register = 0.9546;
double held_round = 0.07491;
double copy_round = 2.764;
double spare_registers = 21.9;
double double_spare = 0.921;
double round_trip_spare = 6.96;
double filter_spare = 6.514;
double fused_spare = 1.962;
double spill = 0.09359;
// Local memory, and what it leaves of the first-level cache.
double local_byte = 0.003824;
double unpadded = 0.1744;
double crowded_transfer = 0.7413;
double crowded_local = 0.4495;
double crowded_memory = 0.07862;
// The life of a group that runs alone.
double latency = 985.2;
double more_trips = 642.9;
double own_memory = 0.2613;
double prefetched = 0.002632;
double fused_latency = 126.3;
double stage_latency = 0.9965;
double serial = 9.395;
double own_compute = 0.5415;
// The launch.
double tail = 0.3522;
double launch = 2877;
