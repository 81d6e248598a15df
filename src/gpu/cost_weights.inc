// Device memory: a byte, and the bytes that each contiguous run wastes.
double memory_byte = 0.0415;
double load_run = 25.21;
double store_run = 0.1681;
double split_line = 10.49;
double split_load = 15.06;
double split_store = 27.25;
// The cache: a byte, a line, and the share of it that holds data or tables for later.
double cache_byte = 0.008828;
double stored_byte = 0.01479;
double prefetch_byte = 0.02475;
double load_line = 0.289;
double store_line = 1.23;
double cache_room = 0.5939;
double table_room = 0.3679;
double fused_miss = 0.1189;
// Instructions, for a set of threads in lockstep.
double arithmetic = 0.1023;
double double_arithmetic = 0.1431;
double access = 0.1616;
double indexing = 0.3058;
double idle_threads = 0.6083;
double long_code = 0.01867;
// The registers that a thread needs, and the cost of each that it lacks.
double data_register = 1.126;
double held_round = 0.01372;
double spare_registers = 18;
double double_spare = 1.889;
double round_trip_spare = 7.736;
double fused_spare = 9.224;
double spill = 0.2067;
// Local memory, and what it leaves of the first-level cache.
double local_byte = 0.003887;
double unpadded = 0.1912;
double crowded_transfer = 0.7173;
double crowded_local = 0.505;
double crowded_memory = 0.1291;
// The life of a group that runs alone.
double latency = 937;
double more_trips = 563.8;
double own_memory = 0.3014;
double prefetched = 0.002632;
double fused_latency = 1264;
double stage_latency = 0.9965;
double serial = 9.824;
double own_compute = 0.5133;
// The launch.
double tail = 0.2979;
double launch = 3336;
