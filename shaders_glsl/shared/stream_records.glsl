// How a frame tells the streamer what it wants.
#ifndef STREAM_RECORDS_GLSL
#define STREAM_RECORDS_GLSL

// A priority is `grade << CENTRALITY_BITS | centrality`, and never 0. The grade is the logarithm of the error in
// pixels that would show without the group. So coarse comes before fine, and near before far.
const uint CENTRALITY_BITS = 2;
const uint GRADES_PER_OCTAVE = 8;
const uint GRADE_OF_ONE_PIXEL = 128;
// Added for a view that is drawn, which so ranks above every prefetch.
const uint GRADE_DRAWN = 256;

// A group that the frame drew, or would have liked to.
struct Report {
    uint group;
    uint priority;
};

#endif
