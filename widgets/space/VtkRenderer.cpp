#include "widgets/space/Graphics.h"
#include "widgets/space/PointRenderer.h"

#include <QOffscreenSurface>
#include <QOpenGLContext>
#include <QOpenGLFramebufferObject>
#include <QOpenGLFunctions>

#include <vtkCamera.h>
#include <vtkGenericOpenGLRenderWindow.h>
#include <vtkMatrix4x4.h>
#include <vtkNew.h>
#include <vtkObjectFactory.h>
#include <vtkOpenGLBufferObject.h>
#include <vtkOpenGLShaderCache.h>
#include <vtkOpenGLState.h>
#include <vtkOpenGLVertexArrayObject.h>
#include <vtkProp.h>
#include <vtkRenderer.h>
#include <vtkShaderProgram.h>
#include <vtkUnsignedCharArray.h>

namespace latentlens::space {
namespace {

// Rows come out top first and pixels as premultiplied QRgb, so that they are read straight into a QImage.
constexpr const char *vertexShader = R"(//VTK::System::Dec
in vec3 position;
in vec4 colour;
in vec2 shape;
uniform mat4 toClip;
flat out vec4 ink;
flat out vec3 form;
void main()
{
    vec4 clip = toClip * vec4(position, 1.0);
    float depth = clip.w / toClip[3][3];
    float diameter = shape.x * clamp(1.0 / depth, 0.7, 1.6);
    gl_Position = vec4(clip.x, -clip.y, 0.0, clip.w);
    gl_PointSize = diameter + 1.0;
    form = vec3(diameter + 1.0, diameter / 2.0, shape.y);
    float haze = clamp(1.0 - 0.8 * (depth - 1.0), 0.5, 1.0);
    ink = shape.y > 0.5 ? vec4(colour.rgb * 0.85, 1.0) : vec4(colour.rgb, colour.a * haze);
}
)";

constexpr const char *fragmentShader = R"(//VTK::System::Dec
//VTK::Output::Dec
flat in vec4 ink;
flat in vec3 form;
void main()
{
    vec2 p = abs(gl_PointCoord - 0.5) * form.x;
    float radius = form.y;
    float toDot = length(p) - radius;
    float toCross = max(abs(p.x - p.y) * 0.7071 - max(0.45, 0.21 * radius), (p.x + p.y) * 0.7071 - 1.15 * radius);
    float outside = form.z > 0.5 ? toCross : toDot;
    // A darker rim tells large dots of one colour apart.
    float rim = form.z > 0.5 ? 0.0 : clamp(outside + 1.3, 0.0, 1.0) * clamp(0.16 * radius - 0.14, 0.0, 0.24);
    float cover = ink.a * clamp(0.5 - outside, 0.0, 1.0);
    gl_FragData[0] = vec4(ink.rgb * (1.0 - rim) * cover, cover);
}
)";

/// Streams one batch of markers. VTK's own point mappers rebuild all their buffers on every change, and draw
/// one size and one shape.
class MarkerProp : public vtkProp
{
public:
    // NOLINTBEGIN(readability-identifier-naming, bugprone-derived-method-shadowing-base-method)
    vtkTypeMacro(MarkerProp, vtkProp);
    static MarkerProp *New() { VTK_STANDARD_NEW_BODY(MarkerProp); }
    // NOLINTEND(readability-identifier-naming, bugprone-derived-method-shadowing-base-method)

    void setMarkers(std::span<const Marker> markers) { m_markers = markers; }

    int RenderOpaqueGeometry(vtkViewport *viewport) override
    {
        auto *window = vtkOpenGLRenderWindow::SafeDownCast(viewport->GetVTKWindow());
        vtkShaderProgram *program =
            window->GetShaderCache()->ReadyShaderProgram(vertexShader, fragmentShader, "");
        if (!program || m_markers.empty())
            return 0;
        setCamera(*program, *vtkRenderer::SafeDownCast(viewport)->GetActiveCamera());
        upload(program);

        vtkOpenGLState *state = window->GetState();
        state->vtkglDisable(GL_DEPTH_TEST);
        state->vtkglEnable(GL_BLEND);
        state->vtkglBlendFuncSeparate(GL_ONE, GL_ONE_MINUS_SRC_ALPHA, GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
        QOpenGLFunctions *gl = QOpenGLContext::currentContext()->functions();
        gl->glEnable(GL_PROGRAM_POINT_SIZE);
        gl->glDrawArrays(GL_POINTS, 0, GLsizei(m_markers.size()));
        m_layout->Release();
        return 1;
    }

    void ReleaseGraphicsResources(vtkWindow *) override
    {
        m_layout->ReleaseGraphicsResources();
        m_buffer->ReleaseGraphicsResources();
    }

private:
    static void setCamera(vtkShaderProgram &program, vtkCamera &camera)
    {
        const vtkNew<vtkMatrix4x4> matrix;
        vtkMatrix4x4::Transpose(
            camera.GetCompositeProjectionTransformMatrix(camera.GetExplicitAspectRatio(), -1, 1), matrix);
        program.SetUniformMatrix("toClip", matrix);
    }

    void upload(vtkShaderProgram *program)
    {
        m_layout->Bind();
        m_buffer->SetUsage(vtkOpenGLBufferObject::StreamDraw);
        m_buffer->Upload(m_markers.data(), m_markers.size(), vtkOpenGLBufferObject::ArrayBuffer);
        const auto add = [&](const char *name, std::size_t offset, int type, int count) {
            m_layout->AddAttributeArray(program, m_buffer, name, int(offset), sizeof(Marker), type, count,
                                        type == VTK_UNSIGNED_CHAR);
        };
        add("position", offsetof(Marker, position), VTK_FLOAT, 3);
        add("colour", offsetof(Marker, colour), VTK_UNSIGNED_CHAR, 4);
        add("shape", offsetof(Marker, diameter), VTK_FLOAT, 2);
    }

    std::span<const Marker> m_markers;
    vtkNew<vtkOpenGLBufferObject> m_buffer;
    vtkNew<vtkOpenGLVertexArrayObject> m_layout;
};

class VtkRenderer : public PointRenderer
{
public:
    VtkRenderer() { m_window->SetReadyForRendering(false); }

    ~VtkRenderer() override
    {
        if (m_window->GetReadyForRendering() && m_context.makeCurrent(&m_surface))
            m_window->Finalize();
    }

    /// Returns what went wrong, if anything.
    QString start()
    {
        if (!createContext())
            return "this display offers no OpenGL 3.2";
        attachWindow();
        return drawsCorrectly() ? "" : "the OpenGL driver draws wrongly";
    }

    void begin(const Camera &camera, const QSize &pixels) override
    {
        m_pixels = pixels;
        camera.applyTo(*m_renderer->GetActiveCamera());
        m_context.makeCurrent(&m_surface);
        m_window->SetSize(pixels.width(), pixels.height());
        m_renderer->EraseOn();
    }

    void draw(std::span<const Marker> markers) override
    {
        m_context.makeCurrent(&m_surface);
        m_markers->setMarkers(markers);
        m_window->Render();
        // Otherwise the driver saves up the work of all batches for the last.
        m_window->WaitForCompletion();
        m_markers->setMarkers({});
        m_renderer->EraseOff();
    }

    QImage finish() override
    {
        if (m_renderer->GetErase())
            draw({});
        QImage image(m_pixels, QImage::Format_ARGB32_Premultiplied);
        const vtkNew<vtkUnsignedCharArray> bytes;
        bytes->SetNumberOfComponents(4);
        bytes->SetArray(image.bits(), image.sizeInBytes(), 1);
        m_context.makeCurrent(&m_surface);
        m_window->GetRGBACharPixelData(0, 0, image.width() - 1, image.height() - 1, 0, bytes);
        return image;
    }

private:
    bool createContext()
    {
        QSurfaceFormat format;
        format.setRenderableType(QSurfaceFormat::OpenGL);
        format.setVersion(3, 2);
        format.setProfile(QSurfaceFormat::CoreProfile);
        m_context.setFormat(format);
        if (!m_context.create() || m_context.isOpenGLES() || m_context.format().version() < format.version())
            return false;
        m_surface.setFormat(m_context.format());
        m_surface.create();
        return m_context.makeCurrent(&m_surface);
    }

    void attachWindow()
    {
        // VTK inspects the bound framebuffer, and under EGL an off-screen surface has none.
        m_placeholder.emplace(1, 1);
        m_placeholder->bind();
        m_window->SetOpenGLSymbolLoader(
            [](void *context, const char *name) {
                return static_cast<QOpenGLContext *>(context)->getProcAddress(name);
            },
            &m_context);
        m_window->SetIsCurrent(true);
        m_window->SetOwnContext(false);
        m_window->SetMultiSamples(0);
        m_window->SetFrameBlitModeToNoBlit();
        m_window->SwapBuffersOff();
        m_window->SetReadyForRendering(true);
        m_window->vtkOpenGLRenderWindow::OpenGLInit();
        m_renderer->SetBackgroundAlpha(0);
        m_renderer->PreserveDepthBufferOn();
        m_renderer->AddViewProp(m_markers);
        m_window->AddRenderer(m_renderer);
    }

    bool drawsCorrectly()
    {
        constexpr QRgb red = 0xffff0000;
        const Marker dot{.position = {0, 0.5F, 0}, .colour = red, .diameter = 8, .cross = 0};
        begin({.flat = true, .size = {32, 32}}, {32, 32});
        draw({&dot, 1});
        const QImage image = finish();
        return image.pixel(16, 8) == red && image.pixel(16, 24) == 0;
    }

    QOffscreenSurface m_surface;
    QOpenGLContext m_context;
    std::optional<QOpenGLFramebufferObject> m_placeholder;
    vtkNew<vtkGenericOpenGLRenderWindow> m_window;
    vtkNew<vtkRenderer> m_renderer;
    vtkNew<MarkerProp> m_markers;
    QSize m_pixels;
};

} // namespace

std::unique_ptr<PointRenderer> makeVtkRenderer(QString &problem)
{
    problem = openGlProblem();
    if (!problem.isEmpty())
        return nullptr;
    auto renderer = std::make_unique<VtkRenderer>();
    problem = renderer->start();
    return problem.isEmpty() ? std::move(renderer) : nullptr;
}

} // namespace latentlens::space
