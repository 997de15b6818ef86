package main

import "github.com/nodbar/nodbar/app/desktop/mac"

func init() { mac.EnterBundle() }
