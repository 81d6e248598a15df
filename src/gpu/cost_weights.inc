// Device memory: a byte, and the bytes that each contiguous run wastes.
double memory_byte = 0.03718;
double load_run = 20.94;
double split_line = 8.131;
double split_load = 16.88;
double split_store = 43.14;
// What each leg and table entry of a first stage, and stores of parts of sectors, add to that.
double load_leg = 0.002911;
double load_table = 0.003583;
double part_sector = 0.04587;
// The cache: a byte, a line, and the share of it that holds data or tables for later.
double cache_byte = 0.01114;
double stored_byte = 0.006021;
double prefetch_byte = 0.024;
double one_stage_byte = 0.009438;
double load_line = 0.1525;
double store_line = 1.373;
double cache_room = 0.8022;
double table_room = 0.3787;
double tiles_in_flight = 0.6491;
double fused_miss = 0.0561;
// Instructions, for a set of threads in lockstep.
double arithmetic = 0.08886;
double double_arithmetic = 0.1317;
double access = 0.06242;
double indexing = 0.3245;
double idle_threads = 0.06319;
double long_code = 0.0235;
// The registers that a thread needs, and the cost of each that it lacks.
double data_register = 1.018;
double table_register = 0.5468;
double held_round = 0.1912;
double copy_round = 2.73;
double spare_registers = 26.92;
double double_spare = 2.188;
double filter_spare = 7.871;
double spill = 0.03041;
// Local memory, and what it leaves of the first-level cache.
double local_byte = 0.002906;
double conflict_byte = 0.007653;
double crowded_transfer = 0.6192;
double crowded_local = 0.2987;
double crowded_spill = 1.178;
double crowded_memory = 0.1524;
// The life of a group that runs alone.
double latency = 1297;
double more_trips = 788;
double own_memory = 0.2785;
double table_wait = 10.55;
double serial = 7.568;
double own_compute = 0.7048;
// What no overlap hides: a share of the other resources' time, and a fused tile's hand-over.
double transfer_drag = 0.1258;
double compute_drag = 0.01678;
double fused_tile = 103.2;
// The launch.
double tail = 0.3947;
double launch = 2011;
