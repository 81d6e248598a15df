% Runs Octave's own tests of its transforms, and of the functions that are built on them.
assert(! isempty(strfind(version("-fftw"), "tilefft")));

% The tests of built-in functions are installed apart. Those of each inverse are in the same file.
folder = fullfile(__octave_config_info__("octtestsdir"), "libinterp", "corefcn");
names = [fullfile(folder, {"fft.cc-tst", "fft2.cc-tst"}), ...
         {"fftconv", "fftfilt", "freqz", "interpft", "periodogram"}];
for name = names
  [passed, count] = test(name{1}, "quiet", stdout);
  printf("%s: %d of %d\n", name{1}, passed, count);
  assert(count > 0 && passed == count);
end
