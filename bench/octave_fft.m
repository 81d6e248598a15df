% Prints the microseconds that Octave's transforms take on one thread, with the FFTW that it loads.
% Usage: octave-cli octave_fft.m estimate|measure, with or without the drop-in libraries.
fftw("planner", argv(){end});
fftw("threads", 1);
printf("%s\n", version("-fftw"));
noise = @(varargin) complex(randn(varargin{:}), randn(varargin{:}));
cases = {"fft, complex, 1024 x 64 columns", @fft, @ifft, noise(1024, 64)
         "fft, complex, 1009 x 64 columns", @fft, @ifft, noise(1009, 64)
         "fft, real, 1000 x 64 columns", @fft, @ifft, randn(1000, 64)
         "fft, complex, 2^20", @fft, @ifft, noise(2^20, 1)
         "fft2, complex, 512 x 512", @fft2, @ifft2, noise(512, 512)};
for row = cases'
  [name, forward, backward, x] = row{:};
  assert(backward(forward(x)), x, 1e-12);
  seconds = zeros(1, 21);
  for i = 1:numel(seconds)
    start = tic;
    y = forward(x);
    seconds(i) = toc(start);
  end
  printf("%-34s %8.0f\n", name, 1e6 * median(seconds));
end
