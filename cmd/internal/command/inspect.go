package command

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"
	"github.com/urfave/cli/v2"

	"goffload/bundler"
)

// An image is an element of the array that --json prints.
type image struct {
	File        string   `json:"file"`
	Member      string   `json:"member,omitempty"`
	Language    string   `json:"language"`
	Arch        string   `json:"arch"`
	Format      string   `json:"format"`
	Size        int      `json:"size"`
	Compressed  bool     `json:"compressed,omitempty"`
	Symbol      string   `json:"symbol,omitempty"`
	Kernels     []kernel `json:"kernels"`
	GlobalBytes *int     `json:"globalBytes,omitempty"`
}

type kernel struct {
	Name      string             `json:"name"`
	Demangled string             `json:"demangled"`
	Arguments []bundler.Argument `json:"arguments,omitzero"`
	OneLane   string             `json:"oneLane,omitempty"`
}

func inspectCommand() *cli.Command {
	return &cli.Command{
		Name:      "inspect",
		Usage:     "list the device images and kernels in objects, archives, libraries and executables",
		ArgsUsage: "FILE...",
		Flags:     []cli.Flag{&cli.BoolFlag{Name: "json", Usage: "print an array with an object for each image"}},
		// A file may be named "help".
		HideHelpCommand: true,
		Action: func(c *cli.Context) error {
			// The library stops reading flags at the first file.
			files := slices.DeleteFunc(c.Args().Slice(), func(arg string) bool { return arg == "--json" })
			return inspect(c.App.Writer, files, c.Bool("json") || len(files) < c.NArg())
		},
	}
}

func inspect(w io.Writer, files []string, asJSON bool) error {
	if len(files) == 0 {
		return errors.New("inspect needs a file: goffload inspect [--json] FILE")
	}
	all := []image{}
	var text strings.Builder
	for _, file := range files {
		images, err := readImages(file)
		if err != nil {
			return err
		}
		all = append(all, images...)
		describe(&text, file, images)
	}
	if asJSON {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(all)
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func readImages(file string) (images []image, err error) {
	err = bundler.Walk(file, func(o bundler.Object) error {
		found, err := o.Images()
		for _, f := range found {
			described := image{file, o.Member, f.Language.String(), f.Arch, f.Format, f.Size, f.Compressed, f.Symbol, []kernel{}, nil}
			var arguments map[string][]bundler.Argument
			if f.Manifest != nil {
				arguments, described.GlobalBytes = f.Manifest.Arguments, &f.Manifest.GlobalBytes
			}
			for _, name := range f.Kernels {
				described.Kernels = append(described.Kernels, kernel{name, demangle.Filter(name), arguments[name], f.OneLane[name]})
			}
			images = append(images, described)
		}
		return err
	})
	return images, err
}

func describe(text *strings.Builder, file string, images []image) {
	if len(images) == 0 {
		fmt.Fprintf(text, "%s: no device images\n", file)
	}
	for i, image := range images {
		switch {
		case i > 0 && image.Member == images[i-1].Member:
		case image.Member != "":
			fmt.Fprintf(text, "%s(%s):\n", file, image.Member)
		default:
			fmt.Fprintf(text, "%s:\n", file)
		}
		fmt.Fprintf(text, "  %s %s %s, %d bytes", image.Language, image.Arch, image.Format, image.Size)
		if image.Symbol != "" {
			fmt.Fprintf(text, ", as %s", image.Symbol)
		}
		if image.GlobalBytes != nil {
			fmt.Fprintf(text, ", with %d bytes of program-scope variables", *image.GlobalBytes)
		}
		if image.Compressed {
			text.WriteString(", compressed")
		}
		text.WriteByte('\n')
		for _, k := range image.Kernels {
			if fmt.Fprintf(text, "    %s\n", k.signature()); k.OneLane != "" {
				fmt.Fprintf(text, "      runs one thread at a time: %s\n", k.OneLane)
			}
		}
	}
}

func (k kernel) signature() string {
	if k.Arguments == nil {
		return k.Demangled
	}
	var arguments []string
	for _, a := range k.Arguments {
		arguments = append(arguments, a.Type+" "+a.Name)
	}
	return k.Demangled + "(" + strings.Join(arguments, ", ") + ")"
}
