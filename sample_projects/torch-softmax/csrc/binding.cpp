#include <ATen/cuda/CUDAContext.h>
#include <torch/extension.h>

void launch_softmax(const float *scores, float *shares, int rows, int columns, cudaStream_t stream);

torch::Tensor softmax(torch::Tensor scores) {
  TORCH_CHECK(scores.is_cuda() && scores.is_contiguous() && scores.scalar_type() == torch::kFloat);
  torch::Tensor shares = torch::empty_like(scores);
  const int columns = scores.size(-1);
  launch_softmax(scores.data_ptr<float>(), shares.data_ptr<float>(), scores.numel() / columns, columns,
                 at::cuda::getCurrentCUDAStream());
  return shares;
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, module) { module.def("softmax", &softmax); }
