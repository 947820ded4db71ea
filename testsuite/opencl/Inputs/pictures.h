// Stands in for what NVIDIA's OpenCL driver does with images: it gives a kernel CUDA's textures and surfaces.
#pragma once

// Returns what the declaration of the module's sampler says.
static CUDA_TEXTURE_DESC samplerIn(const std::string &ptx) {
  auto says = [&](const char *text) { return ptx.find(text) != std::string::npos; };
  CUDA_TEXTURE_DESC sampler = {};
  for (CUaddress_mode &mode : sampler.addressMode)
    mode = says("= wrap") ? CU_TR_ADDRESS_MODE_WRAP : says("= mirror") ? CU_TR_ADDRESS_MODE_MIRROR
         : says("= clamp_to_border") ? CU_TR_ADDRESS_MODE_BORDER : CU_TR_ADDRESS_MODE_CLAMP;
  sampler.filterMode = says("filter_mode = linear") ? CU_TR_FILTER_MODE_LINEAR : CU_TR_FILTER_MODE_POINT;
  sampler.flags = says("force_unnormalized_coords = 0") ? CU_TRSF_NORMALIZED_COORDINATES : 0;
  return sampler;
}

// Has the instructions take handles in place of references. A surface's first coordinate is then in bytes.
static std::string withHandles(std::string ptx) {
  if (ptx.find("texmode_independent") == std::string::npos) return ptx;
  for (auto [from, to] : std::initializer_list<std::pair<const char *, const char *>>{
           {R"(, texmode_independent|\.global \.samplerref .*|, goffload_sampler_\d+)", ""},
           {R"(\.(tex|surf)ref)", ".u64"},
           {R"(((?:tex|txq|suq)\.[^\[]*)\[(\w+)(.*;))", "{ .reg .b64 h; ld.param.u64 h, [$2]; $1[h$3 }"},
           {R"(sust\.p(\S*) \[(\w+), \{(%\w+)(.*;))", "{ .reg .b64 h; .reg .b32 x; ld.param.u64 h, [$2]; shl.b32 x, $3, 4; sust.b$1 [h, {x$4 }"}})
    ptx = std::regex_replace(ptx, std::regex(from), to);
  return ptx;
}

struct Picture {
  size_t size[3];
  CUarray array;
  unsigned long long handle;

  void copy(void *host, bool toArray) const {
    CUDA_MEMCPY3D c = {};
    c.WidthInBytes = c.srcPitch = c.dstPitch = 16 * size[0], c.Height = c.srcHeight = c.dstHeight = size[1], c.Depth = size[2];
    c.srcHost = c.dstHost = host, c.srcArray = c.dstArray = array;
    c.srcMemoryType = toArray ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_ARRAY, c.dstMemoryType = toArray ? CU_MEMORYTYPE_ARRAY : CU_MEMORYTYPE_HOST;
    TRY(cuMemcpy3D(&c));
  }

  // Makes the image for both sides. It is for writing if there is no sampler.
  cl_mem create(cl_context context, const std::string &type, void *texels, const CUDA_TEXTURE_DESC *sampler) {
    bool isLine = type == "image1d_t", isPlane = type == "image2d_t", isVolume = type == "image3d_t";
    size[0] = 8, size[1] = isLine ? 1 : 4, size[2] = isLine || isPlane ? 1 : 2;
    unsigned flags = CUDA_ARRAY3D_SURFACE_LDST | (size[2] > 1 && !isVolume ? CUDA_ARRAY3D_LAYERED : 0);
    CUDA_ARRAY3D_DESCRIPTOR shape = {size[0], isLine ? 0 : size[1], size[2] > 1 ? size[2] : 0, CU_AD_FORMAT_FLOAT, 4, flags};
    TRY(cuArray3DCreate(&array, &shape)), copy(texels, true);
    CUDA_RESOURCE_DESC resource = {};
    resource.res.array.hArray = array;
    TRY(sampler ? cuTexObjectCreate(&handle, &resource, sampler, nullptr) : cuSurfObjectCreate(&handle, &resource));

    cl_image_format format = {CL_RGBA, CL_FLOAT};
    cl_image_desc d = {};
    d.image_type = isLine ? CL_MEM_OBJECT_IMAGE1D : isPlane ? CL_MEM_OBJECT_IMAGE2D : isVolume ? CL_MEM_OBJECT_IMAGE3D : CL_MEM_OBJECT_IMAGE2D_ARRAY;
    d.image_width = size[0], d.image_height = size[1], (isVolume ? d.image_depth : d.image_array_size) = size[2];
    return clCreateImage(context, CL_MEM_COPY_HOST_PTR, &format, &d, texels, nullptr);
  }
};
