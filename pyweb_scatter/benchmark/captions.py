"""A title and a sentence on each workload and group, for a newcomer."""

# Each line is a name, a title and a sentence.
_TABLE = """
programs | Whole programs | Ordinary NumPy programs, with one import changed.
everyday | Everyday operations | One line of NumPy on arrays of 4 to 16 million numbers.
science | Transforms and random numbers | What simulations and signal processing start from.
large | Large scatters and gathers | One call that reads or writes many places of a float32 table.
ordinary | Everyday scatters | Sums, means and maxima by group, in the types that NumPy users have.
others | Other calls | Tiny calls, crowded slots, narrow types, other operators and graphs.
spreads | Uneven indices | The same calls when the indices are not spread evenly.
sizes | Other sizes | The same calls on smaller and larger tables.
scaling | Larger programs | The whole programs on ten times the data.

program_kmeans | k-means | Moves 32 centres to the middle of their nearest points, ten times.
program_groupby | Group by | Finds each group's mean, variance and largest row in a long table.
program_attention | Graph attention | Gives each node of a graph a weighted mix of its neighbours.
program_components | Connected components | Passes labels along edges until each island has one.
program_pagerank | PageRank in float64 | Ranks a graph's nodes by the links to them, in 30 steps.
program_zoom | Zooming a scatter plot | Counts points into the pixels of ten ever closer views.
program_particles | Particles in cells | Spreads particles on a grid, whose field then pushes them.
program_voxels | Thinning a point cloud | Replaces the points in each small cube by their average.
program_conjugate_gradient | Finite elements | Solves a sparse system of equations, in 30 steps.
program_embeddings | Training embeddings | Looks up pairs of rows, and nudges them ten times.

axpy_f32 | Scale and add | Multiplies one array by a number and adds another.
axpy_f64 | Scale and add, float64 | The same in double precision, which WebGPU lacks.
divide_f64 | Divide, float64 | Divides one array by another.
exp_sin_f64 | Damped wave, float64 | Multiplies an exponential by a sine.
stencil_f64 | Stencil, float64 | Averages each cell's four neighbours, by slices.
rolls_f32 | Periodic stencil | Takes the Laplacian of a grid that wraps around.
transpose_f32 | Transpose | Copies a matrix with its rows as columns.
sum_f64 | Sum, float64 | Adds up a long array.
column_sums_f32 | Column sums | Adds up each column of a matrix.
softmax_f32 | Softmax | Turns each row of a matrix into probabilities.
cumsum_f32 | Running sum | Gives each place the sum of the numbers so far.
sort_f32 | Sort | Puts a long array in order.
argsort_f64 | Find the order, float64 | Finds the indices that would sort a long array.
sort_rows_f32 | Sort short rows | Sorts each row of nine numbers, as a median filter does.
argsort_rows_f32 | Find the order of long rows | Finds the indices that would sort each row.
mask_f32 | Filter | Keeps the numbers that are above a half.
matmul_f32 | Matrix product | Multiplies two square matrices.
matmul_f64 | Matrix product, float64 | Multiplies two smaller ones in double precision.
matvec_f64 | Matrix times vector, float64 | Takes the dot product of each row with one vector.
batched_matmul_f32 | Many small products | Multiplies pairs of 3 x 3 matrices.
fft2_c64 | Fourier transform | Finds the frequencies in a complex image.
normals_f32 | Random normals | Draws numbers from a bell curve.
normals_f64 | Random normals, float64 | Draws them in double precision.

gather_embed | Look up word vectors | Picks long rows out of a table, as a language model does.
gather_points | Look up single numbers | Picks numbers from all over a large table.
put_rows_unique | Overwrite rows | Writes rows into a table, each to a different place.
put_rows_dup | Overwrite rows, with repeats | Some rows go to the same place, and the last must win.
put_points_dup | Overwrite numbers, with repeats | Some go to the same place, and the last must win.
add_rows_uniform | Add rows | Adds each row of 64 numbers to a random row of a table.
add_rows_skew | Add rows to favourites | Adds rows to a table in which a few rows get most of them.
add_points | Add single numbers | Adds each number to a random place in a large table.
add_hist256 | Sum into 256 bins | A weighted histogram, in which many numbers meet in each bin.
add_scalar | Sum into one slot | Adds a few numbers, all to the same place.

add_triples | Add 3-D vectors | Adds each x, y and z to a random row of a large table.
mean_points | Average many groups | Averages numbers by group, with about four in each.
add_table_f64 | Sum many groups, float64 | Adds double-precision numbers into a large table.
add_hist_f64 | Sum 1,000 groups, float64 | Adds double-precision numbers into a small table.
add_hist_int64 | Sum 1,000 groups, int64 | Adds 64-bit integers into a small table.
max_hist_f64 | Maximum of 1,000 groups | Keeps the largest double-precision number of each group.
mean_hist | Average 1,000 groups | Averages numbers by group, with many in each.

put_tiny | Overwrite one row | So little work that the time is the cost of making a call.
add_scalar_4m | Sum a lot into one slot | Adds very many numbers, all to the same place.
add_hot_slot | One busy slot | Adds every number to the same place in a large table.
add_hist1024 | Sum into 1,024 bins | A weighted histogram with more bins.
add_rows_f16 | Add rows, float16 | Adds a few long rows of half-precision numbers to a table.
max_points_f16 | Maxima, float16 | Keeps the largest half-precision number sent to each place.
add_hist_int8 | Sum bytes into bins | Adds one-byte integers, which a GPU stores four to a word.
add_rows_f16_770 | Add rows of an awkward length | Adds half-precision rows of 770 numbers.
add_rows_f64 | Add rows, float64 | Adds rows of double-precision numbers, which WebGPU lacks.
scatter_elements_axis0 | Move within columns | Sends each number to another row of its column.
scatter_elements_axis1 | Move within rows | Sends each number to another column of its row.
gather_elements_axis0 | Pick within columns | Fetches each number from another row of its column.
gather_elements_axis1 | Pick within rows | Fetches each number from another column of its row.
gather_batched | Look up rows in batches | Picks rows from many tables at once.
kv_cache_step | Extend a model's cache | Writes one token's keys into a language model's memory.
edges_reduce | Sum over neighbours | Gives each node of a graph the sum of its neighbours' rows.
edges_weighted | Weighted sum over neighbours | Scales each neighbour's row by its edge, and sums.
pagerank | PageRank on prepared edges | Groups a graph's edges once, then ranks it in 50 steps.

sorted | sorted | The indices are in order.
zipf | with favourites | A few places get most of the indices, as a few words fill most of a text.
equal | all to one place | Every index is the same.
x0.3 | at 0.3 of the size | The table and the indices are smaller.
x3 | at three times the size | The table and the indices are larger.
x10 | at ten times the size | The table and the indices are larger.
in_place | in place | The table is changed, not copied.
in_place_x100 | in place, in a large table | The table is 100 times as large, and is not copied.
"""
_CAPTIONS = {
    name: (title, about)
    for name, title, about in (line.split(" | ") for line in _TABLE.splitlines() if line)
}


def caption(name: str) -> dict[str, str]:
    """`name` is a group's, a workload's, or "workload/variation"."""
    if name.startswith("npbench_"):
        return {"name": name, "title": name, "about": "A program of NPBench."}
    titles, sentences = zip(*(_CAPTIONS[part] for part in name.split("/")), strict=True)
    return {"name": name, "title": ", ".join(titles), "about": " ".join(sentences)}
