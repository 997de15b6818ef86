//go:build e2e

package model

import (
	"encoding/json"
	"net/http"
	"strings"
)

// Google's Gemini API.
func init() {
	apis = append(apis, api{
		serves: func(path string) bool { return strings.HasSuffix(strings.ToLower(path), "generatecontent") },
		parse:  parseContents,
		reply:  replyContents,
	})
}

func parseContents(req *Request) error {
	var body struct {
		Tools    []struct{ FunctionDeclarations []struct{ Name string } }
		Contents []struct {
			Role  string
			Parts []struct {
				Text             string
				FunctionResponse *struct {
					Response struct{ Output, Error string }
				}
			}
		}
	}
	if err := json.Unmarshal(req.Body, &body); err != nil {
		return err
	}
	req.Stream = strings.HasSuffix(req.Path, ":streamGenerateContent")
	for _, group := range body.Tools {
		for _, tool := range group.FunctionDeclarations {
			req.Tools = append(req.Tools, tool.Name)
		}
	}
	for _, m := range body.Contents {
		for _, part := range m.Parts {
			message := Message{User, part.Text}
			if m.Role == "model" {
				message.Role = Assistant
			} else if result := part.FunctionResponse; result != nil {
				message = Message{Result, result.Response.Output + result.Response.Error}
			}
			req.Messages = append(req.Messages, message)
		}
	}
	return nil
}

func replyContents(w http.ResponseWriter, req Request, reply Reply) {
	var parts []object
	if reply.Text != "" {
		parts = append(parts, object{"text": reply.Text})
	}
	for _, c := range reply.Calls {
		parts = append(parts, object{"functionCall": object{"id": c.ID, "name": c.Name, "args": c.Input}})
	}
	response := object{
		"candidates":    []object{{"content": object{"role": "model", "parts": parts}, "finishReason": "STOP"}},
		"usageMetadata": object{"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2},
	}
	if req.Stream {
		writeEvent(w, "", response)
	} else {
		writeJSON(w, http.StatusOK, response)
	}
}
