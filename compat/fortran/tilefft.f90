! The Fortran 2018 interface to tilefft. Its names are those of tilefft.h, which describes them.
! scripts/fortran_module.py writes this file from that header.
module tilefft
  use, intrinsic :: iso_c_binding
  implicit none

  integer(c_int), parameter :: TILEFFT_SUCCESS = 0
  integer(c_int), parameter :: TILEFFT_INVALID_CONFIGURATION = 1
  integer(c_int), parameter :: TILEFFT_UNSUPPORTED_CONFIGURATION = 2
  integer(c_int), parameter :: TILEFFT_OUT_OF_MEMORY = 3
  integer(c_int), parameter :: TILEFFT_DEVICE_ERROR = 4
  integer(c_int), parameter :: TILEFFT_INTERNAL_ERROR = 5
  integer(c_int), parameter :: TILEFFT_FLOAT32 = 10
  integer(c_int), parameter :: TILEFFT_FLOAT64 = 11
  integer(c_int), parameter :: TILEFFT_HALF = 12
  integer(c_int), parameter :: TILEFFT_BFLOAT16 = 13
  integer(c_int), parameter :: TILEFFT_COMPLEX = 20
  integer(c_int), parameter :: TILEFFT_REAL = 21
  integer(c_int), parameter :: TILEFFT_TRIGONOMETRIC = 22
  integer(c_int), parameter :: TILEFFT_FORWARD = 30
  integer(c_int), parameter :: TILEFFT_BACKWARD = 31
  integer(c_int), parameter :: TILEFFT_IN_PLACE = 40
  integer(c_int), parameter :: TILEFFT_OUT_OF_PLACE = 41
  integer(c_int), parameter :: TILEFFT_INTERLEAVED = 50
  integer(c_int), parameter :: TILEFFT_SPLIT = 51
  integer(c_int), parameter :: TILEFFT_DCT1 = 60
  integer(c_int), parameter :: TILEFFT_DCT2 = 61
  integer(c_int), parameter :: TILEFFT_DCT3 = 62
  integer(c_int), parameter :: TILEFFT_DCT4 = 63
  integer(c_int), parameter :: TILEFFT_DST1 = 64
  integer(c_int), parameter :: TILEFFT_DST2 = 65
  integer(c_int), parameter :: TILEFFT_DST3 = 66
  integer(c_int), parameter :: TILEFFT_DST4 = 67
  integer(c_int), parameter :: TILEFFT_TO_HALFCOMPLEX = 68
  integer(c_int), parameter :: TILEFFT_FROM_HALFCOMPLEX = 69
  integer(c_int), parameter :: TILEFFT_HARTLEY = 70
  integer(c_int), parameter :: TILEFFT_NORM_BACKWARD = 80
  integer(c_int), parameter :: TILEFFT_NORM_ORTHO = 81
  integer(c_int), parameter :: TILEFFT_NORM_FORWARD = 82
  integer(c_int), parameter :: TILEFFT_NORM_NONE = 83
  integer(c_int), parameter :: TILEFFT_ORTHOGONALIZE = 90
  integer(c_int), parameter :: TILEFFT_DO_NOT_ORTHOGONALIZE = 91
  integer(c_int), parameter :: TILEFFT_IMMEDIATE = 100
  integer(c_int), parameter :: TILEFFT_DEFERRED = 101
  integer(c_int), parameter :: TILEFFT_ESTIMATE = 110
  integer(c_int), parameter :: TILEFFT_MEASURE = 111
  integer(c_int), parameter :: TILEFFT_MODE_CIRCULAR = 120
  integer(c_int), parameter :: TILEFFT_MODE_FULL = 121
  integer(c_int), parameter :: TILEFFT_MODE_SAME = 122
  integer(c_int), parameter :: TILEFFT_MODE_VALID = 123

  type, bind(c) :: tilefft_call_options
    type(c_ptr) :: queue = c_null_ptr
    integer(c_size_t) :: wait_count = 0
    type(c_ptr) :: wait_for = c_null_ptr
    type(c_ptr) :: workspace = c_null_ptr
    integer(c_size_t) :: workspace_bytes = 0
    type(c_ptr) :: done = c_null_ptr
  end type

  type, bind(c) :: tilefft_array
    type(c_ptr) :: data = c_null_ptr
    type(c_ptr) :: imaginary = c_null_ptr
    integer(c_int) :: scalar_type = 0
    integer(c_int) :: is_complex = 0
    integer(c_size_t) :: rank = 0
    type(c_ptr) :: shape = c_null_ptr
    type(c_ptr) :: strides = c_null_ptr
    integer(c_int64_t) :: offset = 0
  end type

  type, bind(c) :: tilefft_array_transform
    integer(c_int) :: domain = 0
    integer(c_int) :: direction = 0
    integer(c_size_t) :: axis_count = 0
    type(c_ptr) :: axes = c_null_ptr
    type(c_ptr) :: lengths = c_null_ptr
    type(c_ptr) :: kinds = c_null_ptr
    integer(c_int) :: norm = 0
    integer(c_int) :: orthogonalize = 0
    integer(c_int) :: conjugate_spectrum = 0
  end type

  type, bind(c) :: tilefft_plan_cache_info
    integer(c_size_t) :: max_plans = 0
    integer(c_size_t) :: max_bytes = 0
    integer(c_int64_t) :: hits = 0
    integer(c_int64_t) :: misses = 0
    integer(c_size_t) :: plans = 0
    integer(c_size_t) :: bytes = 0
    integer(c_size_t) :: workspace_bytes = 0
  end type

  interface
    function tilefft_library_version() bind(c)
      import
      type(c_ptr) :: tilefft_library_version
    end function
    function tilefft_last_error() bind(c)
      import
      type(c_ptr) :: tilefft_last_error
    end function
    function tilefft_device_count(count) bind(c)
      import
      integer(c_size_t), intent(inout) :: count
      integer(c_int) :: tilefft_device_count
    end function
    function tilefft_device_id(index, text, capacity, length) bind(c)
      import
      integer(c_size_t), value :: index
      character(kind=c_char), intent(inout) :: text(*)
      integer(c_size_t), value :: capacity
      integer(c_size_t), intent(inout) :: length
      integer(c_int) :: tilefft_device_id
    end function
    function tilefft_device_text(device, query, text, capacity, length) bind(c)
      import
      character(kind=c_char), intent(in), optional :: device(*)
      character(kind=c_char), intent(in), optional :: query(*)
      character(kind=c_char), intent(inout) :: text(*)
      integer(c_size_t), value :: capacity
      integer(c_size_t), intent(inout) :: length
      integer(c_int) :: tilefft_device_text
    end function
    function tilefft_device_number(device, query, number) bind(c)
      import
      character(kind=c_char), intent(in), optional :: device(*)
      character(kind=c_char), intent(in), optional :: query(*)
      integer(c_int64_t), intent(inout) :: number
      integer(c_int) :: tilefft_device_number
    end function
    function tilefft_next_fast_length(device, domain, length, fast_length) bind(c)
      import
      character(kind=c_char), intent(in), optional :: device(*)
      integer(c_int), value :: domain
      integer(c_size_t), value :: length
      integer(c_size_t), intent(inout) :: fast_length
      integer(c_int) :: tilefft_next_fast_length
    end function
    function tilefft_queue_create(device, queue) bind(c)
      import
      character(kind=c_char), intent(in), optional :: device(*)
      type(c_ptr), intent(inout) :: queue
      integer(c_int) :: tilefft_queue_create
    end function
    function tilefft_queue_from_cuda_stream(stream, queue) bind(c)
      import
      type(c_ptr), value :: stream
      type(c_ptr), intent(inout) :: queue
      integer(c_int) :: tilefft_queue_from_cuda_stream
    end function
    function tilefft_queue_from_opencl_queue(native, queue) bind(c)
      import
      type(c_ptr), value :: native
      type(c_ptr), intent(inout) :: queue
      integer(c_int) :: tilefft_queue_from_opencl_queue
    end function
    function tilefft_queue_wait(queue) bind(c)
      import
      type(c_ptr), value :: queue
      integer(c_int) :: tilefft_queue_wait
    end function
    function tilefft_queue_device(queue, text, capacity, length) bind(c)
      import
      type(c_ptr), value :: queue
      character(kind=c_char), intent(inout) :: text(*)
      integer(c_size_t), value :: capacity
      integer(c_size_t), intent(inout) :: length
      integer(c_int) :: tilefft_queue_device
    end function
    function tilefft_queue_native_handle(queue) bind(c)
      import
      type(c_ptr), value :: queue
      type(c_ptr) :: tilefft_queue_native_handle
    end function
    subroutine tilefft_queue_destroy(queue) bind(c)
      import
      type(c_ptr), value :: queue
    end subroutine
    function tilefft_event_wait(event) bind(c)
      import
      type(c_ptr), value :: event
      integer(c_int) :: tilefft_event_wait
    end function
    function tilefft_event_is_complete(event, is_complete) bind(c)
      import
      type(c_ptr), value :: event
      integer(c_int), intent(inout) :: is_complete
      integer(c_int) :: tilefft_event_is_complete
    end function
    function tilefft_event_native_handle(event) bind(c)
      import
      type(c_ptr), value :: event
      type(c_ptr) :: tilefft_event_native_handle
    end function
    subroutine tilefft_event_destroy(event) bind(c)
      import
      type(c_ptr), value :: event
    end subroutine
    function tilefft_buffer_create(queue, bytes, buffer) bind(c)
      import
      type(c_ptr), value :: queue
      integer(c_size_t), value :: bytes
      type(c_ptr), intent(inout) :: buffer
      integer(c_int) :: tilefft_buffer_create
    end function
    function tilefft_buffer_write(buffer, offset, from, bytes) bind(c)
      import
      type(c_ptr), value :: buffer
      integer(c_size_t), value :: offset
      type(c_ptr), value :: from
      integer(c_size_t), value :: bytes
      integer(c_int) :: tilefft_buffer_write
    end function
    function tilefft_buffer_read(buffer, offset, to, bytes) bind(c)
      import
      type(c_ptr), value :: buffer
      integer(c_size_t), value :: offset
      type(c_ptr), value :: to
      integer(c_size_t), value :: bytes
      integer(c_int) :: tilefft_buffer_read
    end function
    function tilefft_buffer_native_handle(buffer) bind(c)
      import
      type(c_ptr), value :: buffer
      type(c_ptr) :: tilefft_buffer_native_handle
    end function
    subroutine tilefft_buffer_destroy(buffer) bind(c)
      import
      type(c_ptr), value :: buffer
    end subroutine
    function tilefft_descriptor_create(precision, domain, rank, lengths, descriptor) bind(c)
      import
      integer(c_int), value :: precision
      integer(c_int), value :: domain
      integer(c_size_t), value :: rank
      integer(c_size_t), intent(in), optional :: lengths(*)
      type(c_ptr), intent(inout) :: descriptor
      integer(c_int) :: tilefft_descriptor_create
    end function
    subroutine tilefft_descriptor_destroy(descriptor) bind(c)
      import
      type(c_ptr), value :: descriptor
    end subroutine
    function tilefft_set_number_of_transforms(descriptor, count) bind(c)
      import
      type(c_ptr), value :: descriptor
      integer(c_size_t), value :: count
      integer(c_int) :: tilefft_set_number_of_transforms
    end function
    function tilefft_add_outer_batch(descriptor, count, forward_distance, backward_distance) &
        bind(c)
      import
      type(c_ptr), value :: descriptor
      integer(c_size_t), value :: count
      integer(c_int64_t), value :: forward_distance
      integer(c_int64_t), value :: backward_distance
      integer(c_int) :: tilefft_add_outer_batch
    end function
    function tilefft_set_strides(descriptor, direction, strides) bind(c)
      import
      type(c_ptr), value :: descriptor
      integer(c_int), value :: direction
      integer(c_int64_t), intent(in), optional :: strides(*)
      integer(c_int) :: tilefft_set_strides
    end function
    function tilefft_set_distance(descriptor, direction, distance) bind(c)
      import
      type(c_ptr), value :: descriptor
      integer(c_int), value :: direction
      integer(c_int64_t), value :: distance
      integer(c_int) :: tilefft_set_distance
    end function
    function tilefft_set_offset(descriptor, direction, offset) bind(c)
      import
      type(c_ptr), value :: descriptor
      integer(c_int), value :: direction
      integer(c_int64_t), value :: offset
      integer(c_int) :: tilefft_set_offset
    end function
    function tilefft_set_scale(descriptor, direction, scale) bind(c)
      import
      type(c_ptr), value :: descriptor
      integer(c_int), value :: direction
      real(c_double), value :: scale
      integer(c_int) :: tilefft_set_scale
    end function
    function tilefft_set_extents(descriptor, direction, extents) bind(c)
      import
      type(c_ptr), value :: descriptor
      integer(c_int), value :: direction
      integer(c_size_t), intent(in), optional :: extents(*)
      integer(c_int) :: tilefft_set_extents
    end function
    function tilefft_set_storage_type(descriptor, direction, type) bind(c)
      import
      type(c_ptr), value :: descriptor
      integer(c_int), value :: direction
      integer(c_int), value :: type
      integer(c_int) :: tilefft_set_storage_type
    end function
    function tilefft_set_is_real(descriptor, direction, is_real) bind(c)
      import
      type(c_ptr), value :: descriptor
      integer(c_int), value :: direction
      integer(c_int), value :: is_real
      integer(c_int) :: tilefft_set_is_real
    end function
    function tilefft_set_conjugate_spectrum(descriptor, conjugate) bind(c)
      import
      type(c_ptr), value :: descriptor
      integer(c_int), value :: conjugate
      integer(c_int) :: tilefft_set_conjugate_spectrum
    end function
    function tilefft_set_placement(descriptor, placement) bind(c)
      import
      type(c_ptr), value :: descriptor
      integer(c_int), value :: placement
      integer(c_int) :: tilefft_set_placement
    end function
    function tilefft_set_complex_storage(descriptor, storage) bind(c)
      import
      type(c_ptr), value :: descriptor
      integer(c_int), value :: storage
      integer(c_int) :: tilefft_set_complex_storage
    end function
    function tilefft_set_kinds(descriptor, kinds, orthonormal) bind(c)
      import
      type(c_ptr), value :: descriptor
      integer(c_int), intent(in), optional :: kinds(*)
      integer(c_int), value :: orthonormal
      integer(c_int) :: tilefft_set_kinds
    end function
    function tilefft_set_max_workspace_bytes(descriptor, bytes) bind(c)
      import
      type(c_ptr), value :: descriptor
      integer(c_size_t), value :: bytes
      integer(c_int) :: tilefft_set_max_workspace_bytes
    end function
    function tilefft_set_max_threads(descriptor, threads) bind(c)
      import
      type(c_ptr), value :: descriptor
      integer(c_int), value :: threads
      integer(c_int) :: tilefft_set_max_threads
    end function
    function tilefft_set_planning(descriptor, planning) bind(c)
      import
      type(c_ptr), value :: descriptor
      integer(c_int), value :: planning
      integer(c_int) :: tilefft_set_planning
    end function
    function tilefft_get_counts(descriptor, direction, input_count, output_count) bind(c)
      import
      type(c_ptr), value :: descriptor
      integer(c_int), value :: direction
      integer(c_size_t), intent(inout) :: input_count
      integer(c_size_t), intent(inout) :: output_count
      integer(c_int) :: tilefft_get_counts
    end function
    function tilefft_commit(descriptor, queue, plan) bind(c)
      import
      type(c_ptr), value :: descriptor
      type(c_ptr), value :: queue
      type(c_ptr), intent(inout) :: plan
      integer(c_int) :: tilefft_commit
    end function
    function tilefft_commit_direction(descriptor, queue, direction, compilation, plan) bind(c)
      import
      type(c_ptr), value :: descriptor
      type(c_ptr), value :: queue
      integer(c_int), value :: direction
      integer(c_int), value :: compilation
      type(c_ptr), intent(inout) :: plan
      integer(c_int) :: tilefft_commit_direction
    end function
    function tilefft_plan_prepare(plan, direction) bind(c)
      import
      type(c_ptr), value :: plan
      integer(c_int), value :: direction
      integer(c_int) :: tilefft_plan_prepare
    end function
    function tilefft_plan_workspace_bytes(plan, direction, bytes) bind(c)
      import
      type(c_ptr), value :: plan
      integer(c_int), value :: direction
      integer(c_size_t), intent(inout) :: bytes
      integer(c_int) :: tilefft_plan_workspace_bytes
    end function
    function tilefft_plan_explain(plan, direction, text, capacity, length) bind(c)
      import
      type(c_ptr), value :: plan
      integer(c_int), value :: direction
      character(kind=c_char), intent(inout) :: text(*)
      integer(c_size_t), value :: capacity
      integer(c_size_t), intent(inout) :: length
      integer(c_int) :: tilefft_plan_explain
    end function
    subroutine tilefft_plan_destroy(plan) bind(c)
      import
      type(c_ptr), value :: plan
    end subroutine
    function tilefft_compute(plan, direction, in, out) bind(c)
      import
      type(c_ptr), value :: plan
      integer(c_int), value :: direction
      type(c_ptr), value :: in
      type(c_ptr), value :: out
      integer(c_int) :: tilefft_compute
    end function
    function tilefft_compute_split(plan, direction, in_real, in_imaginary, out_real, &
        out_imaginary) bind(c)
      import
      type(c_ptr), value :: plan
      integer(c_int), value :: direction
      type(c_ptr), value :: in_real
      type(c_ptr), value :: in_imaginary
      type(c_ptr), value :: out_real
      type(c_ptr), value :: out_imaginary
      integer(c_int) :: tilefft_compute_split
    end function
    function tilefft_compute_with(plan, direction, in, in_imaginary, out, out_imaginary, options) &
        bind(c)
      import
      type(c_ptr), value :: plan
      integer(c_int), value :: direction
      type(c_ptr), value :: in
      type(c_ptr), value :: in_imaginary
      type(c_ptr), value :: out
      type(c_ptr), value :: out_imaginary
      type(tilefft_call_options), optional :: options
      integer(c_int) :: tilefft_compute_with
    end function
    function tilefft_output_shape(transform, rank, input_shape, output_shape) bind(c)
      import
      type(tilefft_array_transform), optional :: transform
      integer(c_size_t), value :: rank
      integer(c_size_t), intent(in), optional :: input_shape(*)
      integer(c_size_t), intent(inout) :: output_shape(*)
      integer(c_int) :: tilefft_output_shape
    end function
    function tilefft_transform_array(queue, transform, in, out, options) bind(c)
      import
      type(c_ptr), value :: queue
      type(tilefft_array_transform), optional :: transform
      type(tilefft_array), optional :: in
      type(tilefft_array), optional :: out
      type(tilefft_call_options), optional :: options
      integer(c_int) :: tilefft_transform_array
    end function
    function tilefft_convolution_create(precision, domain, rank, lengths, filter_lengths, &
        convolution) bind(c)
      import
      integer(c_int), value :: precision
      integer(c_int), value :: domain
      integer(c_size_t), value :: rank
      integer(c_size_t), intent(in), optional :: lengths(*)
      integer(c_size_t), intent(in), optional :: filter_lengths(*)
      type(c_ptr), intent(inout) :: convolution
      integer(c_int) :: tilefft_convolution_create
    end function
    subroutine tilefft_convolution_destroy(convolution) bind(c)
      import
      type(c_ptr), value :: convolution
    end subroutine
    function tilefft_convolution_set_mode(convolution, mode, correlate) bind(c)
      import
      type(c_ptr), value :: convolution
      integer(c_int), value :: mode
      integer(c_int), value :: correlate
      integer(c_int) :: tilefft_convolution_set_mode
    end function
    function tilefft_convolution_set_batch(convolution, count, filter_per_transform) bind(c)
      import
      type(c_ptr), value :: convolution
      integer(c_size_t), value :: count
      integer(c_int), value :: filter_per_transform
      integer(c_int) :: tilefft_convolution_set_batch
    end function
    function tilefft_convolution_set_input_layout(convolution, strides, distance, offset) bind(c)
      import
      type(c_ptr), value :: convolution
      integer(c_int64_t), intent(in), optional :: strides(*)
      integer(c_int64_t), value :: distance
      integer(c_int64_t), value :: offset
      integer(c_int) :: tilefft_convolution_set_input_layout
    end function
    function tilefft_convolution_set_output_layout(convolution, strides, distance, offset) bind(c)
      import
      type(c_ptr), value :: convolution
      integer(c_int64_t), intent(in), optional :: strides(*)
      integer(c_int64_t), value :: distance
      integer(c_int64_t), value :: offset
      integer(c_int) :: tilefft_convolution_set_output_layout
    end function
    function tilefft_convolution_set_scale(convolution, scale) bind(c)
      import
      type(c_ptr), value :: convolution
      real(c_double), value :: scale
      integer(c_int) :: tilefft_convolution_set_scale
    end function
    function tilefft_convolution_set_max_workspace_bytes(convolution, bytes) bind(c)
      import
      type(c_ptr), value :: convolution
      integer(c_size_t), value :: bytes
      integer(c_int) :: tilefft_convolution_set_max_workspace_bytes
    end function
    function tilefft_convolution_set_max_threads(convolution, threads) bind(c)
      import
      type(c_ptr), value :: convolution
      integer(c_int), value :: threads
      integer(c_int) :: tilefft_convolution_set_max_threads
    end function
    function tilefft_convolution_get_output_lengths(convolution, lengths) bind(c)
      import
      type(c_ptr), value :: convolution
      integer(c_size_t), intent(inout) :: lengths(*)
      integer(c_int) :: tilefft_convolution_get_output_lengths
    end function
    function tilefft_convolution_get_counts(convolution, input_count, output_count) bind(c)
      import
      type(c_ptr), value :: convolution
      integer(c_size_t), intent(inout) :: input_count
      integer(c_size_t), intent(inout) :: output_count
      integer(c_int) :: tilefft_convolution_get_counts
    end function
    function tilefft_convolution_commit(convolution, queue, compilation, plan) bind(c)
      import
      type(c_ptr), value :: convolution
      type(c_ptr), value :: queue
      integer(c_int), value :: compilation
      type(c_ptr), intent(inout) :: plan
      integer(c_int) :: tilefft_convolution_commit
    end function
    function tilefft_convolution_plan_workspace_bytes(plan, bytes) bind(c)
      import
      type(c_ptr), value :: plan
      integer(c_size_t), intent(inout) :: bytes
      integer(c_int) :: tilefft_convolution_plan_workspace_bytes
    end function
    function tilefft_convolution_plan_explain(plan, text, capacity, length) bind(c)
      import
      type(c_ptr), value :: plan
      character(kind=c_char), intent(inout) :: text(*)
      integer(c_size_t), value :: capacity
      integer(c_size_t), intent(inout) :: length
      integer(c_int) :: tilefft_convolution_plan_explain
    end function
    subroutine tilefft_convolution_plan_destroy(plan) bind(c)
      import
      type(c_ptr), value :: plan
    end subroutine
    function tilefft_filter_create(plan, taps, filter) bind(c)
      import
      type(c_ptr), value :: plan
      type(c_ptr), value :: taps
      type(c_ptr), intent(inout) :: filter
      integer(c_int) :: tilefft_filter_create
    end function
    subroutine tilefft_filter_destroy(filter) bind(c)
      import
      type(c_ptr), value :: filter
    end subroutine
    function tilefft_convolve(plan, in, filter, out, options) bind(c)
      import
      type(c_ptr), value :: plan
      type(c_ptr), value :: in
      type(c_ptr), value :: filter
      type(c_ptr), value :: out
      type(tilefft_call_options), optional :: options
      integer(c_int) :: tilefft_convolve
    end function
    function tilefft_get_plan_cache_info(info) bind(c)
      import
      type(tilefft_plan_cache_info) :: info
      integer(c_int) :: tilefft_get_plan_cache_info
    end function
    function tilefft_set_plan_cache_limits(max_plans, max_bytes) bind(c)
      import
      integer(c_size_t), value :: max_plans
      integer(c_size_t), value :: max_bytes
      integer(c_int) :: tilefft_set_plan_cache_limits
    end function
    function tilefft_clear_plan_cache() bind(c)
      import
      integer(c_int) :: tilefft_clear_plan_cache
    end function
    function tilefft_get_kernel_cache_folder(text, capacity, length) bind(c)
      import
      character(kind=c_char), intent(inout) :: text(*)
      integer(c_size_t), value :: capacity
      integer(c_size_t), intent(inout) :: length
      integer(c_int) :: tilefft_get_kernel_cache_folder
    end function
    function tilefft_get_kernel_cache_size(entries, bytes, max_bytes) bind(c)
      import
      integer(c_size_t), intent(inout) :: entries
      integer(c_int64_t), intent(inout) :: bytes
      integer(c_int64_t), intent(inout) :: max_bytes
      integer(c_int) :: tilefft_get_kernel_cache_size
    end function
    function tilefft_clear_kernel_cache() bind(c)
      import
      integer(c_int) :: tilefft_clear_kernel_cache
    end function
  end interface

contains

  ! The text at a C pointer, such as that of tilefft_last_error.
  function tilefft_string(address) result(text)
    type(c_ptr), intent(in) :: address
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)

    interface
      function strlen(start) bind(c)
        import
        type(c_ptr), value :: start
        integer(c_size_t) :: strlen
      end function
    end interface

    call c_f_pointer(address, letters, [strlen(address)])
    text = transfer(letters, repeat(' ', size(letters)))
  end function
end module
